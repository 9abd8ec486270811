package io.cacheport.camel;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The status of loading a table from its source.
 *
 * @param loadedAt when the table was last loaded, if it has been since it was made or cleared
 * @param error why the last load failed, if it did. It shows nothing of the source's URI
 * @param detail more about the failure, which may show parts of the URI
 */
public record SourceStatus(
        @Nullable Instant loadedAt,
        @Nullable String error,
        @Nullable String detail) {}
