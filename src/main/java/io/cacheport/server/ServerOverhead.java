package io.cacheport.server;

import io.cacheport.camel.Port;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.memory.Overhead;
import io.cacheport.server.broker.Queues;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Charges the budget for what the server adds to each cache: its meters, its queues and their readers. */
final class ServerOverhead implements AutoCloseable {
    private final Overhead overhead;
    private final boolean embedsBroker;
    private final int readerPlaces;
    private final Set<String> caches = new HashSet<>();
    private final Set<String> queues = new HashSet<>();
    private int readers;

    ServerOverhead(MemoryBudget budget, boolean embedsBroker) {
        this.overhead = new Overhead(budget);
        this.embedsBroker = embedsBroker;
        // Only the embedded broker can be asked about thousands of queues several times a second.
        this.readerPlaces =
                embedsBroker ? (int) (budget.brokerBytes() / 2 / HeapEstimates.QUEUE_READER) : Integer.MAX_VALUE;
    }

    /** Returns how many request queues may have a connection at a time. */
    int readerPlaces() {
        return readerPlaces;
    }

    /**
     * Charges for a cache, unless that has been done.
     *
     * @throws Failure if the heap has no room for it
     */
    void admit(Sheet sheet) {
        if (caches.contains(sheet.name())) {
            return;
        }
        long bytes = bytesToAdmit(sheet);
        if (!overhead.take(bytes)) {
            throw new Failure(Overhead.refusal(sheet.name(), bytes));
        }
        caches.add(sheet.name());
        queues.addAll(newQueues(sheet));
        readers += Port.takingMessages(sheet.kind()).size();
    }

    /**
     * Does some work while a new cache is charged for, and then gives all of that back.
     *
     * @throws SheetException if the heap has no room for it
     */
    <T> T asIfAdmitted(Sheet sheet, Supplier<T> work) {
        long bytes = bytesToAdmit(sheet);
        if (!overhead.take(bytes)) {
            throw new SheetException(List.of(Overhead.refusal(sheet.name(), bytes)));
        }
        try {
            return work.get();
        } finally {
            overhead.release(bytes);
        }
    }

    private long bytesToAdmit(Sheet sheet) {
        return HeapEstimates.SERVED_CACHE
                + bytesOf(readers + Port.takingMessages(sheet.kind()).size())
                - bytesOf(readers)
                + newQueues(sheet).size() * HeapEstimates.BROKER_QUEUE;
    }

    private List<String> newQueues(Sheet sheet) {
        return Queues.ports(sheet).stream()
                .map(port -> Queues.of(sheet.name(), port))
                .filter(queue -> embedsBroker && !queues.contains(queue))
                .toList();
    }

    /** Gives back what a cache took, but for its queues, which stay in the broker. */
    void release(Sheet sheet) {
        if (caches.remove(sheet.name())) {
            int withoutIt = readers - Port.takingMessages(sheet.kind()).size();
            overhead.release(HeapEstimates.SERVED_CACHE + bytesOf(readers) - bytesOf(withoutIt));
            readers = withoutIt;
        }
    }

    /** Charges for the queues that caches have left behind. They are there in any case, so none is refused. */
    void admitQueues(List<String> ofTheBroker) {
        for (String queue : ofTheBroker) {
            if (!queues.contains(queue) && overhead.take(HeapEstimates.BROKER_QUEUE)) {
                queues.add(queue);
            }
        }
    }

    private long bytesOf(int someReaders) {
        return Math.min(someReaders, readerPlaces) * HeapEstimates.QUEUE_READER;
    }

    @Override
    public void close() {
        overhead.close();
    }
}
