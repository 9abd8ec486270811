package io.cacheport.sheet;

import io.cacheport.value.NodePath;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a table asks its loader.
 *
 * @param batch the most keys in one call, or 0 for one key that is not in a list
 * @param timeout how long a call may take, its wait for a thread included
 * @param rememberMisses how long a miss is remembered
 * @param refreshAfter the age from which a lookup has its entry loaded again
 * @param staleIfError how long an expired entry is served while the loader fails
 * @param records where in an answer the entries are
 */
public record Loading(
        int batch,
        Duration timeout,
        @Nullable Duration rememberMisses,
        @Nullable Duration refreshAfter,
        @Nullable Duration staleIfError,
        @Nullable NodePath records) {}
