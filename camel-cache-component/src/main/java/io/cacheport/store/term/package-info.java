/** Deciding which copy of a shard serves. */
@NullMarked
package io.cacheport.store.term;

import org.jspecify.annotations.NullMarked;
