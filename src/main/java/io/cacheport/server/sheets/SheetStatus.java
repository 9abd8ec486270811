package io.cacheport.server.sheets;

import org.jspecify.annotations.Nullable;

/**
 * How a cache stands to its file.
 *
 * @param error why what became of the file has changed nothing, if so
 * @param detail the same for an admin, as a fault may quote a password
 * @param differsFromFile whether the sheet in force is another than the file's, as when another server has changed it
 */
public record SheetStatus(@Nullable String error, @Nullable String detail, boolean differsFromFile) {
    static final SheetStatus IN_STEP = new SheetStatus(null, null, false);
    static final SheetStatus REPLACED = new SheetStatus(null, null, true);

    static SheetStatus refused(String reason) {
        return new SheetStatus(reason, reason, true);
    }

    static SheetStatus faulty(String fault) {
        return new SheetStatus("The sheet's file is faulty; an admin is told why", fault, true);
    }
}
