/** The way from a table to its shards: clients, transports and replicas. Each subpackage has one protocol, or Hazelcast. */
@NullMarked
package io.cacheport.store;

import org.jspecify.annotations.NullMarked;
