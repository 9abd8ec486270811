/** Hazelcast's side of what the protocols of the store ask of a cluster. */
@NullMarked
package io.cacheport.store.hazelcast;

import org.jspecify.annotations.NullMarked;
