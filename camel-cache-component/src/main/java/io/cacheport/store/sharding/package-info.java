/** Dividing a request among the shards of a table, and joining their answers. */
@NullMarked
package io.cacheport.store.sharding;

import org.jspecify.annotations.NullMarked;
