/** The property sheet: a cache's fields, their types, and its settings. */
@NullMarked
package io.cacheport.sheet;

import org.jspecify.annotations.NullMarked;
