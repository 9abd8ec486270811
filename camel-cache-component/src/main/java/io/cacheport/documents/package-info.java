/** Documents of any size under string keys: a head in an ordinary table, and chunks. */
@NullMarked
package io.cacheport.documents;

import org.jspecify.annotations.NullMarked;
