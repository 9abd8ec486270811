/** Shards and their commits in a SQL database. It knows nothing of Hazelcast or Camel. */
@NullMarked
package io.cacheport.persist;

import org.jspecify.annotations.NullMarked;
