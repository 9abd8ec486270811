package io.cacheport.engine;

import io.cacheport.table.request.RequestBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a table with a source is read from, whole. */
public interface SourceOrigin {
    /** Gives a request every entry, and builds it. An interrupt asks it to end early. */
    void read(RequestBuilder request) throws Exception;

    /** Returns the source's file, or null if the source is not a file. */
    @Nullable
    Path file();

    /** Returns what makes a connection to the source if it is a topic, which is then read in that way alone. */
    @Nullable
    Supplier<Topic> topic();

    /** Returns the {@link Renames} that know whether the file was renamed into place. */
    Renames renames();

    /** Returns the threads that the source is read on, outside any caller's transaction. */
    ExecutorService threads();

    /** Returns how long the source may give no entries before its load is given up. */
    Duration longestSilence();
}
