package io.cacheport.server.sheets;

import io.cacheport.sheet.Sheet;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a file held when it was read.
 *
 * @param cache the cache that it is for. A faulty file is for the cache that it last named, if it ever named one
 * @param content null if it could not be read, or was read by the server's start
 * @param sheet null if it is faulty
 * @param fault empty unless it is faulty
 */
record SheetFile(
        Path path,
        @Nullable String cache,
        @Nullable ByteBuffer content,
        @Nullable Sheet sheet,
        String fault) {

    /** Whether it says what an earlier file said. Any edit of the text is a change, but a new time or place is none. */
    boolean repeats(SheetFile earlier) {
        return earlier.content != null ? earlier.content.equals(content) : sheet != null && sheet.equals(earlier.sheet);
    }
}
