package io.cacheport.table;

import io.cacheport.sheet.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The faults of a message as it is read, and the place of the entry under way. */
final class FaultList {
    private final String cache;
    private final List<Fault> faults = new ArrayList<>();
    private int beforeEntry;
    int index;
    int line;

    FaultList(String cache) {
        this.cache = cache;
    }

    /**
     * Notes a fault of the entry under way.
     *
     * @throws Rejection if that makes enough
     */
    void add(Fault.Code code, @Nullable String field, String reason) {
        String place = line > 0 ? "line " + line : "entry " + index;
        faults.add(new Fault(index, code, field, cache + ", " + place + ": " + reason));
        if (faults.size() == Limits.FAULTS) {
            throw new Rejection(faults);
        }
    }

    /** Takes back the faults that the entry under way has in a field. */
    void withdraw(Field field) {
        faults.subList(beforeEntry, faults.size())
                .removeIf(fault -> field.name().equals(fault.field()));
    }

    boolean isEmpty() {
        return faults.isEmpty();
    }

    boolean isEntryClean() {
        return faults.size() == beforeEntry;
    }

    void startEntry() {
        beforeEntry = faults.size();
    }

    /** Throws the faults so far, if any, as those of the whole message. */
    void throwAsWhole() {
        faults.replaceAll(fault -> new Fault(null, fault.code(), fault.field(), fault.reason()));
        throwIfAny();
    }

    void throwIfAny() {
        if (!faults.isEmpty()) {
            throw new Rejection(faults);
        }
    }
}
