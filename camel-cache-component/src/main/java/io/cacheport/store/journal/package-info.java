/** Keeping the commits of persistent shards in the database, and restoring the shards from there. */
@NullMarked
package io.cacheport.store.journal;

import org.jspecify.annotations.NullMarked;
