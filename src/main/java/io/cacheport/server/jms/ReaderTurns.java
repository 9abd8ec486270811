package io.cacheport.server.jms;

import com.google.errorprone.annotations.concurrent.GuardedBy;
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
 */
final class ReaderTurns {
    /** A reader that leaves keeps its connection for a moment, so only so many places change hands at a time. */
    private static final int MOST_SWAPS = 32;

    private final Predicate<String> hasMessages;
    private final int places;

    @GuardedBy("this")
    private final Deque<QueueReader> placed = new ArrayDeque<>();

    @GuardedBy("this")
    private final Deque<QueueReader> waiting = new ArrayDeque<>();

    ReaderTurns(int places, Predicate<String> hasMessages) {
        this.places = places;
        this.hasMessages = hasMessages;
    }

    /** Takes new readers, and returns those that have got a place. The caller begins their turns. */
    synchronized List<QueueReader> add(List<QueueReader> readers) {
        int first = Math.min(places - placed.size(), readers.size());
        placed.addAll(readers.subList(0, first));
        waiting.addAll(readers.subList(first, readers.size()));
        return readers.subList(0, first);
    }

    /** Frees the places of readers that have stopped. */
    synchronized void remove(List<QueueReader> readers) {
        placed.removeAll(readers);
        waiting.removeAll(readers);
    }

    /** Gives places to the readers that have waited longest among those with messages. */
    synchronized void rotate() {
        List<QueueReader> entered = new ArrayList<>();
        List<QueueReader> left = new ArrayList<>();
        for (Iterator<QueueReader> line = waiting.iterator(); line.hasNext() && entered.size() < MOST_SWAPS; ) {
            QueueReader next = line.next();
            if (next.isOut() && hasMessages.test(next.queue())) {
                if (placed.size() + entered.size() >= places
                        && !vacate(reader -> !hasMessages.test(reader.queue()), left)
                        && !vacate(reader -> true, left)) {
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
    @GuardedBy("this")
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
