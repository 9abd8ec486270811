/** Taking connections from an application's data source. */
@NullMarked
package io.cacheport.jdbc;

import org.jspecify.annotations.NullMarked;
