package io.cacheport.format.file;

import io.cacheport.table.Limits;
import io.cacheport.value.ValueException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How to unpack one file.
 *
 * @param tab the worksheet to read, if the file is a workbook
 * @param mostBytes the most that it may unpack to
 * @param reserve is told how many bytes of heap a workbook will take while it is read, and may refuse by throwing
 */
public record Unpacking(@Nullable String tab, long mostBytes, LongConsumer reserve) {
    /** Returns the way to unpack a message, or else a whole table that has no limit of its own. */
    public static Unpacking of(@Nullable String tab, boolean isMessage, LongConsumer reserve) {
        return new Unpacking(tab, isMessage ? Limits.MESSAGE_BYTES : Limits.UNPACKED_BYTES, reserve);
    }

    void checkSize(long bytes) {
        if (bytes > mostBytes) {
            throw ValueException.tooLarge("unpacks to over " + (mostBytes >> 20) + " MiB; "
                    + (mostBytes < Limits.UNPACKED_BYTES ? "split it" : "unpack it first, or save it as CSV"));
        }
    }
}
