package io.cacheport.store;

/**
 * A call was made for a sheet that is no longer in force, and has changed nothing. This server has taken up the new sheet
 * by now, so the caller can read its message again at once.
 */
public final class SheetChanged extends StoreException {
    SheetChanged(String cache) {
        super(Kind.UNAVAILABLE, cache + " has just been given another sheet; send the message again");
    }
}
