package io.cacheport.server.jms;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.server.broker.BrokerSession;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/**
 * The open transaction of one subscription: the replies to some messages, and the messages to acknowledge with them. A commit
 * costs as much as dozens of messages, so those that are waiting share one.
 *
 * <p>Messages are acknowledged only as it commits. Were the session to end with an acknowledgement in it, the broker would
 * count a failed delivery, and a few bad messages could make a dead letter of a good one before them.
 *
 * <p>Its lock is not held while a cache is at work. So when one message is stuck, another thread can commit those before it.
 * It is held during a send, which a full address may hold up for any time. So all the answers of a group go to one destination,
 * and none waits for another's.
 */
final class GroupCommit {
    /** Sends what the result of a message calls for. */
    interface Answering {
        void send() throws ActiveMQException, IOException, ReplySender.ReplyRefused;
    }

    static final int MOST_MESSAGES = 256;

    private static final int MOST_BYTES = 1 << 20;
    private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    final BrokerSession session;

    @GuardedBy("this")
    private final List<ClientMessage> messages = new ArrayList<>();

    @GuardedBy("this")
    private long bytes;

    @GuardedBy("this")
    private @Nullable Object lastDestination;

    /**
     * The failure after which nothing more may be committed in this session, as it holds answers whose messages will
     * not be acknowledged.
     */
    @GuardedBy("this")
    private @Nullable ActiveMQException spoilt;

    private volatile long firstAdded;
    private volatile boolean isOpen;

    GroupCommit(BrokerSession session) {
        this.session = session;
    }

    /**
     * Adds a message and its answer, and returns whether there is room for another. If it throws, nothing of the group
     * will be committed.
     */
    synchronized boolean add(ClientMessage message, Object destination, Answering answer)
            throws ActiveMQException, IOException, ReplySender.ReplyRefused {
        if (!destination.equals(lastDestination)) {
            commit();
        }
        lastDestination = destination;
        checkNotSpoilt();
        boolean sent = false;
        try {
            answer.send();
            sent = true;
        } finally {
            spoilt = sent ? null : new ActiveMQException("an answer could not be sent");
        }
        if (messages.isEmpty()) {
            firstAdded = session.clock().nanos();
            isOpen = true;
        }
        messages.add(message);
        bytes += message.getEncodeSize();
        return messages.size() < MOST_MESSAGES && bytes < MOST_BYTES && !isOverdue();
    }

    /** Whether a message has waited long enough for its commit. It never blocks. */
    boolean isOverdue() {
        return isOpen && session.clock().nanos() - firstAdded > LONGEST_NANOS;
    }

    /** Takes the messages so far off their queue, and sends their answers. */
    synchronized void commit() throws ActiveMQException {
        isOpen = false;
        checkNotSpoilt();
        if (messages.isEmpty()) {
            return;
        }
        try {
            for (ClientMessage message : messages) {
                // A plain acknowledgement would also cover a message before this one that the broker failed to deliver.
                message.individualAcknowledge();
            }
            session.core().commit();
        } catch (ActiveMQException | RuntimeException e) {
            spoilt = e instanceof ActiveMQException refusal ? refusal : new ActiveMQException(e.toString());
            throw e;
        } finally {
            messages.clear();
            bytes = 0;
        }
    }

    @GuardedBy("this")
    private void checkNotSpoilt() throws ActiveMQException {
        if (spoilt != null) {
            throw spoilt;
        }
    }
}
