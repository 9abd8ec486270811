package io.cacheport.server.broker;

import io.cacheport.value.Words;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.apache.activemq.artemis.protocol.amqp.broker.AMQPMessage;
import org.apache.activemq.artemis.utils.CompositeAddress;
import org.jspecify.annotations.Nullable;

/**
 * Writes the sender's login on each request that reaches the embedded broker, over whatever the sender has put there.
 *
 * <p>Artemis's own "validated user" would be overwritten when the server itself sends a request, as it does to retry one
 * for a user. The server's sends are trusted, and a route may forward a message as it came. So no other message may
 * carry the property either.
 */
final class SenderNames implements ActiveMQServerMessagePlugin {
    static final SimpleString PROPERTY = SimpleString.of("_AMQ_cacheport:sender");

    @Override
    public void beforeSend(ServerSession session, Transaction tx, Message message, boolean direct, boolean noAutoCreate)
            throws ActiveMQException {
        String sender = session.getUsername();
        if (BrokerSecurity.SERVER.equals(sender)) {
            return;
        }
        String address = message.getAddress();
        boolean isRequest = address != null && Queues.takesRequests(CompositeAddress.extractAddressName(address));
        if (!(message instanceof AMQPMessage)) {
            write(isRequest ? sender : null, message);
        } else if (isRequest) {
            message.setUserContext(SenderNames.class, sender); // an AMQP message can't be changed
        } else if (message.containsProperty(PROPERTY)) {
            throw new ActiveMQSecurityException(
                    "The property " + Words.quote(PROPERTY.toString()) + " is the server's own; take it out");
        }
    }

    /** Gives the Core form of an AMQP request its sender. */
    static void carryOver(AMQPMessage request, Message core) {
        write((String) request.getUserContext(SenderNames.class), core);
    }

    private static void write(@Nullable String sender, Message message) {
        if (sender != null) {
            message.putStringProperty(PROPERTY, sender);
        } else if (message.containsProperty(PROPERTY)) {
            message.removeProperty(PROPERTY);
        }
    }
}
