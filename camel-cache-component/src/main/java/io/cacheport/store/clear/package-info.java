/** Clearing a cache on every server, and the status of each. */
@NullMarked
package io.cacheport.store.clear;

import org.jspecify.annotations.NullMarked;
