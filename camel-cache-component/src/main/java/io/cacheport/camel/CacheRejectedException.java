package io.cacheport.camel;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.camel.RuntimeCamelException;

/** A cache rejected a message, and no route on its error port took it. The exchange's body is still the request. */
public final class CacheRejectedException extends RuntimeCamelException {
    private static final int RECORDS_NAMED = 10;

    private final List<Fault> faults;
    private final Object reply;

    CacheRejectedException(List<Fault> faults, Object reply) {
        this(faults, reply, 1);
    }

    private CacheRejectedException(List<Fault> faults, Object reply, int named) {
        super(faults.stream().limit(named).map(Fault::reason).collect(Collectors.joining("; "))
                + (faults.size() > named ? " (and " + (faults.size() - named) + " more)" : ""));
        this.faults = faults;
        this.reply = reply;
    }

    /** For a call that has no message, and so is answered in Java objects. */
    CacheRejectedException(Sheet sheet, Rejection rejection) {
        this(rejection.faults(), CacheReply.ofFaults(sheet, rejection.faults()));
    }

    /** For the bad records of a batch. They do not come again, so the log may be all that is left of them. */
    static CacheRejectedException ofRecords(List<Fault> faults, Object reply) {
        return new CacheRejectedException(faults, reply, RECORDS_NAMED);
    }

    /** Returns the code of the first fault. */
    public Fault.Code code() {
        return faults.get(0).code();
    }

    /** Returns the faults, up to the first 100. */
    public List<Fault> faults() {
        return faults;
    }

    /** Returns the rejected rows as a reply would be: text in its format, or a {@link CacheReply}. */
    public Object reply() {
        return reply;
    }
}
