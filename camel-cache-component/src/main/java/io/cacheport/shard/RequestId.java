package io.cacheport.shard;

import org.jspecify.annotations.Nullable;

/**
 * What makes a request safe to repeat.
 *
 * @param id the same for every repeat of the request, and for no other request
 * @param queue the queue that would redeliver the request, whose ids are remembered apart from all other traffic
 */
public record RequestId(String id, @Nullable String queue) {}
