package io.cacheport.table.request;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The faults of a message as it is read, and the place of the entry under way. */
final class FaultList {
    private final Sheet sheet;
    private final List<Fault> faults = new ArrayList<>();
    private int beforeEntry;
    int index;
    int line;

    FaultList(Sheet sheet) {
        this.sheet = sheet;
    }

    /**
     * Notes a fault of the entry under way.
     *
     * @throws Rejection if the limit on faults is reached
     */
    void add(Fault.Code code, @Nullable String field, String reason) {
        faults.add(Fault.of(sheet, index, line, code, field, reason));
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
