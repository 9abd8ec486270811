package io.cacheport.server.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * What the senders to one counter saw, and the checker that holds it to the promises. One sender raises the counter from
 * 1, a write at a time, and sends each until it is acknowledged; others look it up. Times are in nanoseconds.
 */
final class History {
    /** How old a lookup may be, by the page on clusters. */
    static final Duration OLDEST_LOOKUP = Duration.ofSeconds(3);

    /** The write that makes the counter {@code number}, and what its reply said that it was. */
    private record Write(long number, long sent, long acknowledged, long answered) {}

    private record Lookup(long began, long ended, long found) {}

    private final List<Write> writes = new CopyOnWriteArrayList<>();
    private final Queue<Lookup> lookups = new ConcurrentLinkedQueue<>();
    private final List<String> surprises = new CopyOnWriteArrayList<>();

    void wrote(long sent, long acknowledged, long answered) {
        writes.add(new Write(writes.size() + 1L, sent, acknowledged, answered));
    }

    /** Notes a lookup. A miss finds 0. */
    void found(long began, long ended, long found) {
        lookups.add(new Lookup(began, ended, found));
    }

    /** Notes an answer that is neither a success nor "try again". */
    void surprised(String answer) {
        surprises.add(answer);
    }

    long writes() {
        return writes.size();
    }

    long lookups() {
        return lookups.size();
    }

    /** Returns the broken promises, once the last write has been acknowledged. */
    List<String> violations() {
        List<String> violations = new ArrayList<>(surprises);
        long last = 0;
        for (Write write : writes) {
            if (write.answered != last + 1) {
                violations.add("write " + write.number + " made " + write.answered + " of " + last + ": "
                        + (write.answered <= last ? "an acknowledged write was lost" : "a write was applied twice"));
            }
            last = write.answered;
        }
        for (Lookup lookup : lookups) {
            long least = writes.stream()
                    .filter(write -> write.acknowledged + OLDEST_LOOKUP.toNanos() < lookup.began)
                    .count();
            long most =
                    writes.stream().filter(write -> write.sent < lookup.ended).count();
            if (lookup.found < least || lookup.found > most) {
                violations.add("a lookup found " + lookup.found + ", not " + least + " to " + most + ": "
                        + (lookup.found < least ? "it is too old" : "a write was applied twice"));
            }
        }
        return violations;
    }
}
