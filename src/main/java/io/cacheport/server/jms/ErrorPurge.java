package io.cacheport.server.jms;

import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.QueueManagement;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.utils.collections.LongHashSet;

/**
 * Discards the messages that a cache has on one queue at one moment. It notes the broker's number of each and removes
 * only those, as nobody has yet seen an error that arrives meanwhile.
 */
final class ErrorPurge {
    private static final int DISCARDS_A_COMMIT = 500;
    private static final int IDS_A_FILTER = 200;
    private static final Duration TIME_TO_READ_FROM_DISK = Duration.ofSeconds(2);

    private final BrokerSession session;
    private final Sheet sheet;
    private final String queue;
    private final Set<Long> left = new LongHashSet();

    /** Notes the messages that are there. */
    ErrorPurge(BrokerSession session, Sheet sheet, String queue) throws ActiveMQException, IOException {
        this.session = session;
        this.sheet = sheet;
        this.queue = queue;
        long most = session.count(queue); // a browser also shows what arrives while it reads
        try (ErrorCursor all = ErrorCursor.browse(session, sheet, queue, null)) {
            while (left.size() < most && all.hasNext()) {
                try (KeptMessage kept = all.next()) {
                    left.add(kept.number());
                }
            }
        }
    }

    /** Removes the noted messages, commits, and returns how many were still there. */
    long remove() throws ActiveMQException, IOException {
        return removeOffered() + removeOnDisk();
    }

    /** A consumer is tried first, as it needs no more rights than the server has anyway. */
    private long removeOffered() throws ActiveMQException, IOException {
        long removed = 0;
        try (ErrorCursor offered = ErrorCursor.consume(session, sheet, queue, null)) {
            while (!left.isEmpty()) {
                if (!offered.hasNext()) {
                    session.core().commit(); // makes room for those on disk
                    if (!offered.awaitNext(TIME_TO_READ_FROM_DISK)) {
                        break;
                    }
                }
                try (KeptMessage kept = offered.next()) {
                    if (!left.remove(kept.number())) {
                        break;
                    }
                    kept.message.individualAcknowledge();
                }
                if (++removed % DISCARDS_A_COMMIT == 0) {
                    session.core().commit();
                }
            }
            session.core().commit();
        }
        return removed;
    }

    /**
     * Has the broker remove by id the messages that the consumer was not offered, such as dead letters behind another
     * cache's.
     */
    private long removeOnDisk() throws ActiveMQException, IOException {
        long removed = 0;
        while (!left.isEmpty()) {
            List<String> filters = new ArrayList<>();
            try (ErrorCursor all = ErrorCursor.browse(session, sheet, queue, null)) {
                while (!left.isEmpty() && filters.size() < IDS_A_FILTER && all.hasNext()) {
                    try (KeptMessage kept = all.next()) {
                        String filter = kept.filter();
                        if (left.remove(kept.number()) && filter != null) {
                            filters.add(filter);
                        }
                    }
                }
            }
            if (filters.isEmpty()) {
                break;
            }
            removed += new QueueManagement(session, queue)
                    .remove(ErrorCursor.among(sheet, queue, String.join(" OR ", filters)));
        }
        return removed;
    }
}
