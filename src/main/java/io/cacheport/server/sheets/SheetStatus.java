package io.cacheport.server.sheets;

import org.jspecify.annotations.Nullable;

/**
 * How a cache stands to its file.
 *
 * @param error why what became of the file has changed nothing, if so
 * @param detail the same with its reason, for an admin, as that may quote an endpoint, a password or a hidden document's key
 * @param differsFromFile whether the sheet in force is another than the file's, as when another server has changed it
 */
public record SheetStatus(@Nullable String error, @Nullable String detail, boolean differsFromFile) {
    static final SheetStatus IN_STEP = new SheetStatus(null, null, false);
    static final SheetStatus REPLACED = new SheetStatus(null, null, true);

    static SheetStatus refused(String reason) {
        return of("The sheet's file is refused", reason);
    }

    static SheetStatus faulty(String fault) {
        return of("The sheet's file is faulty", fault);
    }

    static SheetStatus waiting(String outage) {
        String state = "The sheet's file is not in force yet, and is tried again";
        return of(state, state + ": " + outage);
    }

    static SheetStatus withoutFile(String cache, String reason) {
        String state = "No file has the sheet of " + cache + ", but the cache goes on";
        return of(state, state + ": " + reason);
    }

    private static SheetStatus of(String state, String detail) {
        return new SheetStatus(state + "; an admin is told why", detail, true);
    }
}
