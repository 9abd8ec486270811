package io.cacheport.server.broker;

import org.apache.activemq.artemis.core.protocol.core.Packet;
import org.apache.activemq.artemis.core.protocol.core.impl.ActiveMQClientProtocolManager;
import org.apache.activemq.artemis.core.protocol.core.impl.ActiveMQClientProtocolManagerFactory;
import org.apache.activemq.artemis.spi.core.remoting.ClientProtocolManager;
import org.jspecify.annotations.Nullable;

/**
 * Has the broker end a session as soon as its socket closes.
 *
 * <p>A broker whose confirmation window is above 0 keeps such a session for the client to reattach, so a dead server
 * would hold its queues for as long as a silent one. A window of 0 costs a confirmation for every packet, so only the
 * broker is given it, and the client keeps its own.
 */
final class NoReattachment extends ActiveMQClientProtocolManagerFactory {
    private static final int BROKERS_WINDOW = 0;

    @Override
    public ClientProtocolManager newProtocolManager() {
        return new ActiveMQClientProtocolManager() {
            @Override
            protected Packet newCreateSessionPacket(
                    int clientVersion,
                    String name,
                    @Nullable String username,
                    @Nullable String password,
                    boolean xa,
                    boolean autoCommitSends,
                    boolean autoCommitAcks,
                    boolean preAcknowledge,
                    int minLargeMessageSize,
                    int confirmationWindowSize,
                    long sessionChannelID,
                    @Nullable String clientID) {
                return super.newCreateSessionPacket(
                        clientVersion,
                        name,
                        username,
                        password,
                        xa,
                        autoCommitSends,
                        autoCommitAcks,
                        preAcknowledge,
                        minLargeMessageSize,
                        BROKERS_WINDOW,
                        sessionChannelID,
                        clientID);
            }
        };
    }
}
