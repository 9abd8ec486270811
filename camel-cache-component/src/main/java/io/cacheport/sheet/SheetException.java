package io.cacheport.sheet;

import java.util.List;

/** A property sheet can't be used. The message has one line a fault: the file, the place in it, and the mend. */
public final class SheetException extends RuntimeException {
    private final List<String> faults;

    /** Takes the faults, a line each. */
    public SheetException(List<String> faults) {
        super(String.join("\n", faults));
        this.faults = List.copyOf(faults);
    }

    /** Returns every fault, in the order of the file. */
    public List<String> faults() {
        return faults;
    }
}
