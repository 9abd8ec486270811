/** A table with its request log and its commits, and the forms in which they travel. It knows nothing of Hazelcast. */
@NullMarked
package io.cacheport.shard;

import org.jspecify.annotations.NullMarked;
