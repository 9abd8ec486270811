package io.cacheport.store;

import io.cacheport.sheet.Sheet;

/** A table was not opened, as the cluster has replaced the sheet that it was to be opened with. */
public final class SheetReplaced extends RuntimeException {
    private final transient Sheet inForce;

    SheetReplaced(Sheet inForce) {
        super(inForce.name() + ": the cluster has replaced this server's sheet");
        this.inForce = inForce;
    }

    /** Returns the cluster's sheet, which the table can be opened with. */
    public Sheet inForce() {
        return inForce;
    }
}
