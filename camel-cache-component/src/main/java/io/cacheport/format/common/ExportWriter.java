package io.cacheport.format.common;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Page;
import io.cacheport.table.Rejection;
import java.io.IOException;
import java.io.OutputStream;

/** Writes one export, a page at a time. It may keep bytes back until it is ended. */
public interface ExportWriter {
    /** Starts an export in one format. */
    interface Opener {
        /**
         * Writes what comes before the entries.
         *
         * @param table all the pages that will be written, for a format whose header depends on them
         * @throws Rejection if the format can't hold the table
         */
        ExportWriter open(Sheet sheet, Iterable<Page> table, OutputStream out) throws IOException;
    }

    void write(Page page) throws IOException;

    /** Writes what comes after the entries. */
    default void end() throws IOException {}
}
