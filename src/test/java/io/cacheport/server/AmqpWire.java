package io.cacheport.server;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import org.apache.qpid.proton.Proton;
import org.apache.qpid.proton.amqp.messaging.Section;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.codec.AMQPDefinedTypes;
import org.apache.qpid.proton.codec.DecoderImpl;
import org.apache.qpid.proton.codec.EncoderImpl;
import org.apache.qpid.proton.codec.ReadableBuffer;
import org.apache.qpid.proton.engine.Connection;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Sender;
import org.apache.qpid.proton.engine.Session;
import org.apache.qpid.proton.engine.Transport;

/** Sends an AMQP message of any sections, which no JMS client can. */
final class AmqpWire {
    private AmqpWire() {}

    static DeliveryState send(String url, String queue, Section... sections) throws IOException {
        Connection connection = Proton.connection();
        Transport transport = Proton.transport();
        transport.bind(connection);
        connection.setContainer("test");
        connection.open();
        Session session = connection.session();
        session.open();
        Target target = new Target();
        target.setAddress(queue);
        Sender sender = session.sender("sender");
        sender.setSource(new Source());
        sender.setTarget(target);
        sender.open();
        Delivery delivery = sender.delivery(new byte[1]);
        sender.send(ReadableBuffer.ByteBufferReader.wrap(encode(sections)));
        sender.advance();

        URI broker = URI.create(url);
        try (Socket socket = new Socket(broker.getHost(), broker.getPort())) {
            socket.setSoTimeout(60_000);
            while (delivery.getRemoteState() == null) {
                while (transport.pending() > 0) {
                    transport.pop(Channels.newChannel(socket.getOutputStream()).write(transport.head()));
                }
                if (Channels.newChannel(socket.getInputStream()).read(transport.tail()) < 0) {
                    throw new IOException("The broker has hung up");
                }
                transport.process();
            }
        }
        return delivery.getRemoteState();
    }

    private static ByteBuffer encode(Section... sections) {
        DecoderImpl decoder = new DecoderImpl();
        EncoderImpl encoder = new EncoderImpl(decoder);
        AMQPDefinedTypes.registerAllTypes(decoder, encoder);
        ByteBuffer bytes = ByteBuffer.allocate(4 << 20);
        encoder.setByteBuffer(bytes);
        for (Section section : sections) {
            encoder.writeObject(section);
        }
        return bytes.flip();
    }
}
