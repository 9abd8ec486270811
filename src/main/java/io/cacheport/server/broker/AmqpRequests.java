package io.cacheport.server.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ICoreMessage;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.LargeServerMessage;
import org.apache.activemq.artemis.core.server.RoutingContext;
import org.apache.activemq.artemis.core.server.impl.RoutingContextImpl;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.protocol.amqp.broker.AMQPLargeMessage;
import org.apache.activemq.artemis.protocol.amqp.broker.AMQPMessage;
import org.apache.activemq.artemis.utils.CompositeAddress;

/**
 * Turns AMQP requests into Core messages as they reach the embedded broker.
 *
 * <p>Artemis would do that on delivery. But there it fails on a type that JMS lacks, such as a timestamp among the
 * properties, and takes several times a large body's size in heap. Either way it drops the queue's reader, and counts a
 * failed delivery for the messages around the faulty one too.
 */
final class AmqpRequests implements ActiveMQServerMessagePlugin {
    private static final int CHUNK = 64 << 10;

    private final ActiveMQServer broker;

    AmqpRequests(ActiveMQServer broker) {
        this.broker = broker;
    }

    @Override
    public void beforeMessageRoute(Message message, RoutingContext context, boolean direct, boolean rejectDuplicates)
            throws ActiveMQException {
        if (!(message instanceof AMQPMessage amqp) || context.getQueueCount() == 0) {
            return;
        }
        String address =
                CompositeAddress.extractAddressName(context.getAddress(message).toString());
        if (!Queues.takesRequests(address)) {
            return;
        }
        try {
            Message core =
                    toCore(amqp instanceof AMQPLargeMessage large ? new AmqpSections(large) : new AmqpSections(amqp));
            SenderNames.carryOver(amqp, core);
            // With no queue left in its context, the original is discarded.
            context.clear().setReusable(false);
            RoutingContext substitute = new RoutingContextImpl(context.getTransaction())
                    .setDuplicateDetection(false)
                    .setServerSession(context.getServerSession());
            broker.getPostOffice().route(core.setAddress(address).setRoutingType(null), substitute, false);
        } catch (ActiveMQException e) {
            throw e;
        } catch (Exception e) {
            throw new ActiveMQException("The message can't be read: " + e.getMessage());
        }
    }

    private Message toCore(AmqpSections sections) throws Exception {
        long id = broker.getStorageManager().generateID();
        ICoreMessage core = sections.toCore(id);
        AmqpSections.Range body = sections.bodyInFile();
        if (body == null) {
            return core;
        }
        long characters = core.getType() == Message.TEXT_TYPE ? countCharacters(body) : -1;
        if (core.getType() == Message.TEXT_TYPE && (characters < 0 || characters > Integer.MAX_VALUE / 2)) {
            core.setType(Message.BYTES_TYPE);
        }
        LargeServerMessage large = broker.getStorageManager().createCoreLargeMessage(id, core);
        try (InputStream in = body.open()) {
            long size = core.getType() == Message.TEXT_TYPE ? copyText(in, (int) characters, large) : copy(in, large);
            large.releaseResources(true, true);
            return large.toMessage().putLongProperty(Message.HDR_LARGE_BODY_SIZE, size);
        } catch (Exception e) {
            large.deleteFile();
            throw e;
        }
    }

    /** Returns -1 for bytes that are not UTF-8. */
    private static long countCharacters(AmqpSections.Range body) throws IOException {
        try (Reader text = new InputStreamReader(body.open(), UTF_8.newDecoder())) {
            return text.skip(Long.MAX_VALUE);
        } catch (CharacterCodingException e) {
            return -1;
        }
    }

    private static long copy(InputStream in, LargeServerMessage out) throws Exception {
        long size = 0;
        for (byte[] chunk = in.readNBytes(CHUNK); chunk.length > 0; chunk = in.readNBytes(CHUNK)) {
            out.addBytes(chunk);
            size += chunk.length;
        }
        return size;
    }

    private static long copyText(InputStream in, int characters, LargeServerMessage out) throws Exception {
        byte[] head = Payload.textHead(characters);
        out.addBytes(head);
        Reader text = new InputStreamReader(in, UTF_8);
        char[] chunk = new char[CHUNK];
        for (int count = text.read(chunk); count >= 0; count = text.read(chunk)) {
            ByteBuffer wire = ByteBuffer.allocate(2 * count).order(ByteOrder.LITTLE_ENDIAN);
            wire.asCharBuffer().put(chunk, 0, count);
            out.addBytes(wire.array());
        }
        return head.length + 2L * characters;
    }
}
