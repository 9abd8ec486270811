/** The request log, by which a shard applies each write once. */
@NullMarked
package io.cacheport.shard.dedup;

import org.jspecify.annotations.NullMarked;
