package io.cacheport.server.jms;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;

/**
 * Shares a limited number of connections among the readers of the request queues. A connection takes twice the heap of
 * its queue, and most queues of a server with many caches are never used.
 *
 * <p>The first readers get the places. Any other waits until its queue has a message, and then takes the place of a
 * reader whose queue is empty. If there is none, it takes the place that has been held longest, so no queue starves.
 * Where there is a place for every reader, nothing ever happens here.
 *
 * <p>One call follows another, so there is no lock.
 */
final class ReaderTurns {
    /** A reader that leaves keeps its connection for a moment, so only so many places change hands at a time. */
    private static final int MOST_SWAPS = 32;

    private final Predicate<String> hasMessages;
    private final Deque<QueueReader> placed;
    private final Deque<QueueReader> waiting;

    ReaderTurns(List<QueueReader> readers, int places, Predicate<String> hasMessages) {
        int first = Math.min(places, readers.size());
        this.hasMessages = hasMessages;
        this.placed = new ArrayDeque<>(readers.subList(0, first));
        this.waiting = new ArrayDeque<>(readers.subList(first, readers.size()));
    }

    /** Returns the readers that have a place. */
    List<QueueReader> placed() {
        return List.copyOf(placed);
    }

    /** Gives places to the readers that have waited longest among those with messages. */
    void rotate() {
        List<QueueReader> entered = new ArrayList<>();
        List<QueueReader> left = new ArrayList<>();
        for (Iterator<QueueReader> line = waiting.iterator(); line.hasNext() && entered.size() < MOST_SWAPS; ) {
            QueueReader next = line.next();
            if (next.isOut() && hasMessages.test(next.queue())) {
                if (!vacate(reader -> !hasMessages.test(reader.queue()), left) && !vacate(reader -> true, left)) {
                    break;
                }
                line.remove();
                next.beginTurn();
                entered.add(next);
            }
        }
        placed.addAll(entered);
        waiting.addAll(left);
    }

    /** Ends the oldest turn among some readers, and returns whether there was one. */
    private boolean vacate(Predicate<QueueReader> among, List<QueueReader> left) {
        for (Iterator<QueueReader> oldestFirst = placed.iterator(); oldestFirst.hasNext(); ) {
            QueueReader reader = oldestFirst.next();
            if (among.test(reader) && reader.endTurn()) {
                oldestFirst.remove();
                left.add(reader);
                return true;
            }
        }
        return false;
    }
}
