/** Shards and chunks in Hazelcast, and the way to them. No other package calls Hazelcast. */
@NullMarked
package io.cacheport.store;

import org.jspecify.annotations.NullMarked;
