package io.cacheport.table;

import java.util.List;

/** A message is refused for what it holds. Sending it again unchanged would be refused again, or find no room. */
public final class Rejection extends RuntimeException {
    private final List<Fault> faults;

    /** Rejects a message for these faults, of which there is at least one. */
    public Rejection(List<Fault> faults) {
        super(faults.get(0).reason(), null, false, false);
        this.faults = List.copyOf(faults);
    }

    /** Rejects a message as a whole. */
    public Rejection(Fault.Code code, String reason) {
        this(List.of(new Fault(null, code, null, reason)));
    }

    /** Returns the code of the first fault. */
    public Fault.Code code() {
        return faults.get(0).code();
    }

    /** Returns the reason of the first fault without the cache and the place that it starts with. */
    public String complaint() {
        String reason = faults.get(0).reason();
        return reason.substring(reason.indexOf(": ") + 1).strip();
    }

    /** Returns the faults, in the order of the message. */
    public List<Fault> faults() {
        return faults;
    }
}
