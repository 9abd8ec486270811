package io.cacheport.camel.operation;

import io.cacheport.camel.Port;
import io.cacheport.documents.LookupType;
import io.cacheport.format.Format;
import org.apache.camel.Expression;
import org.jspecify.annotations.Nullable;

/**
 * The options of an endpoint that bear on one message. {@code CacheEndpoint} says what each means.
 *
 * @param cache the name of the cache
 * @param key the option as it was written, for errors
 * @param keyExpression the same, to evaluate
 */
public record EndpointOptions(
        String cache,
        Port port,
        @Nullable Format format,
        @Nullable Format replyFormat,
        boolean typedReply,
        @Nullable String key,
        @Nullable Expression keyExpression,
        @Nullable String parseOnly,
        int chunkSize,
        boolean readFromApi,
        LookupType lookupType,
        boolean apiOnly,
        boolean forgetIds) {}
