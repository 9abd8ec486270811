package io.cacheport.server;

import io.cacheport.camel.Port;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.memory.Overhead;
import io.cacheport.server.broker.Queues;
import io.cacheport.sheet.Sheet;
import java.util.HashSet;
import java.util.Set;

/** Charges the budget for what the server adds to each cache: its meters, its queues and their readers. */
final class ServerOverhead implements AutoCloseable {
    private final Overhead overhead;
    private final boolean embedsBroker;
    private final int readerPlaces;
    private final Set<String> charged = new HashSet<>();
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
        if (!charged.add(sheet.name())) {
            return;
        }
        int newReaders = Math.min(Port.takingMessages(sheet.kind()).size(), readerPlaces - readers);
        long bytes = HeapEstimates.SERVED_CACHE
                + newReaders * HeapEstimates.QUEUE_READER
                + (embedsBroker ? Queues.ports(sheet).size() * HeapEstimates.BROKER_QUEUE : 0);
        if (!overhead.take(bytes)) {
            throw new Failure(Overhead.refusal(sheet.name(), bytes));
        }
        readers += newReaders;
    }

    @Override
    public void close() {
        overhead.close();
    }
}
