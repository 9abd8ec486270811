/** Shards and chunks as Hazelcast keeps them, and Hazelcast's side of what the store's protocols ask of a cluster. */
@NullMarked
package io.cacheport.store.hazelcast;

import org.jspecify.annotations.NullMarked;
