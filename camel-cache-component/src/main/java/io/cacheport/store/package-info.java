/** Where tables live: on Hazelcast, or local to a server. */
@NullMarked
package io.cacheport.store;

import org.jspecify.annotations.NullMarked;
