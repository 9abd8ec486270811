package io.cacheport.server.jms;

import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Payload;
import java.io.IOException;
import org.apache.activemq.artemis.api.core.ActiveMQException;

/**
 * What identifies a message to a cache: the same at each delivery, and different for every other message.
 *
 * <p>A broker's id and its number for the message do that, and no sender can choose them. But a cluster of brokers
 * numbers a message anew when it moves it. There the identity is what moves with the message: the id and the time that
 * its sender gave it, and a digest of its body, so that a reused id can't block a different write. A message that lacks
 * an id or a time has only the broker's number, as two equal ones could not otherwise be told apart.
 *
 * @param source whose ids the cache remembers together
 * @param id the request id
 */
record MessageIdentity(String source, String id) {
    /** {@code number} is the number that the broker gave the message on its request queue. */
    static MessageIdentity of(BrokerSession session, String queue, long number, Envelope envelope, Payload payload)
            throws ActiveMQException, IOException {
        String sendersMark = session.isClustered() ? envelope.sendersMark() : null;
        return sendersMark == null
                ? new MessageIdentity(session.brokerId() + " " + queue, envelope.brokersMark(number))
                : new MessageIdentity("cluster " + queue, sendersMark + " " + payload.digest());
    }
}
