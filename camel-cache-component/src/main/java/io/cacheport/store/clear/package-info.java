/** Telling every server of a clear. */
@NullMarked
package io.cacheport.store.clear;

import org.jspecify.annotations.NullMarked;
