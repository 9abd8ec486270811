/** One copy of a table's shard: its commands, commits, feeds and images. It knows nothing of Hazelcast. */
@NullMarked
package io.cacheport.shard;

import org.jspecify.annotations.NullMarked;
