/** Sources and loaders: the files, downloads, queries and endpoints that a table is filled from. */
@NullMarked
package io.cacheport.camel.source;

import org.jspecify.annotations.NullMarked;
