package io.cacheport.camel.identity;

import io.cacheport.engine.RunningCache;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.SlotTaken;
import io.cacheport.table.Rejection;
import java.util.Collection;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.jspecify.annotations.Nullable;

/**
 * A write in a failure handler that takes back what its delivery has written: a compensating transaction.
 *
 * <p>Counting once would be wrong for both sides. The handler's write would apply in the first failed delivery alone, and
 * the writes that it has taken back would be repeats ever after. So an undo has an id that no other delivery has, and its
 * commit makes the shard forget the ids of those writes. A crash leaves both or neither: either the writes stand and their
 * redelivery is a repeat, or they are gone and it applies them again. On several shards, that commit is a transaction of them all.
 *
 * <p><b>Which writes.</b> Those of the innermost {@link WriteScope} around the handler that has written to the cache. A
 * handler's own writes are in no scope. An undo that follows another in the same handler finds nothing left to forget, and
 * still applies in every failed delivery.
 *
 * <p><b>Retries.</b> An error handler may run the undo again, which must be a repeat, or the writes and then the undo,
 * which must not. So its id changes when a write in its scope has been retried.
 */
final class Undo {
    private final RequestId id;
    private final List<WriteScope.Write> writes;

    private Undo(RequestId id, List<WriteScope.Write> writes) {
        this.id = id;
        this.writes = writes;
    }

    /**
     * Returns the undo that a call is, or null if it is a write like any other.
     *
     * @param key the only key whose writes it takes back, or an empty text for all
     * @throws IllegalStateException if the step must say which it is, or there is too much to take back
     */
    static @Nullable Undo at(Place call, RunningCache cache, String key) {
        WriteScope scope = call.scope();
        if (scope == null || !mayBeAt(call)) {
            return null;
        }
        Sheet sheet = cache.sheet();
        WriteScope.Standing standing = scope.innermost(sheet.name(), key);
        if (standing == null) {
            return null;
        }
        if (call.undo() == null && hasNoDefault(sheet)) {
            throw new IllegalStateException(question(sheet.name()));
        }
        if (!standing.isWhole()) {
            throw new IllegalStateException(sheet.name() + ": a failure handler can take back at most "
                    + WriteScope.MOST_WRITES + " writes, and this message has made more;"
                    + " handle failures inside the split, or set undo=false");
        }
        RequestId id = RequestIds.ofUndo(call, standing.run())
                .undoing(standing.writes().stream().map(WriteScope.Write::id).toList());
        return new Undo(id, standing.writes());
    }

    /** Whether a call is in a failure handler, and has not said that it is a write like any other. */
    static boolean mayBeAt(Place call) {
        return call.isInHandler() && !Boolean.FALSE.equals(call.undo());
    }

    /**
     * Whether an exchange is on its way through a dead letter channel, whose route is like any other. Camel lists the
     * routes whose failure an exchange is handling, but parts may share that list. So only a step that asks relies on it.
     */
    static boolean isDeadLetter(Exchange exchange) {
        return exchange.getProperty(ExchangePropertyKey.EXCEPTION_CAUGHT) != null
                && exchange.getProperty(ExchangePropertyKey.FATAL_FALLBACK_ERROR_HANDLER)
                        instanceof Collection<?> routes
                && !routes.isEmpty();
    }

    /** Whether a wrong guess would show in a total. */
    static boolean hasNoDefault(Sheet sheet) {
        return !sheet.formulas().isEmpty();
    }

    static String question(String cache) {
        return cache + " has computed fields, and a failure handler writes to it after its message has."
                + " Does that step take the message's writes back? If so, set undo=true on it: it then applies on every"
                + " failed delivery, and the next delivery applies the writes again. If not, set undo=false: it then"
                + " counts once, like any other write";
    }

    /**
     * Has it carried out.
     *
     * @param isConditional whether it may change nothing, and so leave the writes to the handler's next undo
     */
    <T, E extends Exception> T send(RequestIds.Sending<T, E> sending, boolean isConditional) throws E {
        T answer = sending.under(id);
        if (!isConditional) {
            writes.forEach(WriteScope.Write::takenBack);
        }
        return answer;
    }

    /** Has any other write carried out, and notes it for a later undo unless the shard has refused it. */
    static <T, E extends Exception> T sendUndoable(
            Place call, RunningCache cache, String key, @Nullable RequestId id, RequestIds.Sending<T, E> sending)
            throws E {
        boolean mayBeApplied = true;
        try {
            return sending.under(id);
        } catch (Rejection | SlotTaken e) {
            mayBeApplied = false;
            throw e;
        } finally {
            if (mayBeApplied && id != null) {
                note(call, cache, key, id);
            }
        }
    }

    /** Notes a write for a later undo. */
    static void note(Place call, RunningCache cache, String key, RequestId id) {
        WriteScope scope = call.scope();
        if (scope != null && !call.isInHandler()) {
            scope.note(cache.sheet().name(), new WriteScope.Write(id, key), call.isRetry());
        }
    }
}
