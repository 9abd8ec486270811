package io.cacheport.camel.identity;

import org.jspecify.annotations.Nullable;

/**
 * A message as a queue delivers it.
 *
 * @param identity the same when it is delivered again, and for no other message
 * @param queue what delivers it
 * @param label the id that routes see, which other messages may have too
 */
record Delivery(String identity, String queue, @Nullable String label) {}
