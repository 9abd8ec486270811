/**
 * The side of camel-kafka's consumers: what a record is known by, how it waits, and when its offset is committed. The design
 * note is in {@code CommitGate}. Nothing here is loaded until a context has a Kafka endpoint.
 */
@NullMarked
package io.cacheport.camel.kafka;

import org.jspecify.annotations.NullMarked;
