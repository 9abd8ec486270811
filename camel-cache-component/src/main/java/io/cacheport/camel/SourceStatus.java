package io.cacheport.camel;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The status of loading a table from its source.
 *
 * @param loadedAt when the table was last loaded, if it has been since it was made or cleared
 * @param error why the last load failed or a topic can't be followed, or else which record was skipped. It shows nothing of the source's URI
 * @param detail more about the failure, which may show parts of the URI
 * @param behind for a topic, how many offsets the table had still to read when its reader last looked
 * @param skipped for a topic, how many bad records have been skipped since it was last read from its start
 */
public record SourceStatus(
        @Nullable Instant loadedAt,
        @Nullable String error,
        @Nullable String detail,
        long behind,
        long skipped) {}
