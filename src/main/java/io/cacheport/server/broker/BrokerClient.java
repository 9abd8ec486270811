package io.cacheport.server.broker;

import io.cacheport.server.threads.ThreadPools;
import io.cacheport.time.Clock;
import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.ActiveMQConnectionTimedOutException;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQNotConnectedException;
import org.apache.activemq.artemis.api.core.TransportConfiguration;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientSessionFactory;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.activemq.artemis.core.protocol.core.Packet;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.ClusterTopologyChangeMessage;
import org.apache.activemq.artemis.core.remoting.impl.netty.TransportConstants;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.jspecify.annotations.Nullable;

/** Connects to an Artemis broker, ours or someone else's. Its {@code toString} is the address without any password. */
public final class BrokerClient implements AutoCloseable {
    /** A packet is held until a window's worth has been confirmed. */
    private static final int CONFIRMATION_WINDOW_BYTES = 8 << 10;

    /** How long the broker keeps a queue for a server that has gone silent, before it gives it to another. */
    private static final long SILENCE_MILLIS = 15_000;

    /** The id that a broker gives in place of its own to a client that has yet to log in. */
    private static final String BEFORE_LOGIN = new UUID(0, 0).toString();

    private final String address;
    private final Clock clock;
    private final ActiveMQConnectionFactory jms;
    private final ActiveMQConnectionFactory core;

    /** Every broker and backup that the cluster has named. Artemis forgets them as they go down. */
    private final Set<ClusterNode> standIns = new CopyOnWriteArraySet<>();

    /** Message handlers run here. In Artemis's own pool, a few that were stuck would leave no thread for the others. */
    private final ExecutorService threads = ThreadPools.elastic("CacheQueue");

    private final ScheduledExecutorService timer = ThreadPools.timer("BrokerTimer");

    /**
     * Reads a Core URL, which may hold {@code user} and {@code password} among its parameters. Nothing connects yet.
     *
     * @throws BrokerException if the URL is not valid
     */
    public BrokerClient(String url, Clock clock) {
        this.clock = clock;
        address = url.replaceAll("\\?[^,)]*", "").replaceAll("//[^/,]*@", "//");
        try {
            jms = new ActiveMQConnectionFactory(url);
            core = new ActiveMQConnectionFactory(url);
        } catch (RuntimeException e) {
            // The cause is left out, as it quotes the URL with its password.
            throw new BrokerException(address + " is no URL of an Artemis broker; give one such as tcp://host:61616");
        }
        if (urlOptions().containsKey(TransportConstants.SSL_ENABLED_PROP_NAME)) {
            // Artemis would take later connections to the advertised connectors as they are, perhaps in the clear.
            jms.setUseTopologyForLoadBalancing(false);
        }
        ServerLocator locator = core.getServerLocator();
        locator.setThreadPools(threads, timer, threads);
        // A session that the client had silently reattached would be in a transaction that the broker has forgotten.
        locator.setReconnectAttempts(0).setInitialConnectAttempts(1);
        // Readers that were dealt out among a cluster's brokers would share each queue, and lose its order.
        locator.setUseTopologyForLoadBalancing(false);
        locator.addIncomingInterceptor(this::noteTopology);
        // With a window, the broker answers each send, also inside a transaction.
        locator.setConfirmationWindowSize(CONFIRMATION_WINDOW_BYTES);
        if (!url.startsWith("vm:")) {
            locator.setProtocolManagerFactory(new NoReattachment());
            if (locator.getConnectionTTL() == ActiveMQClient.DEFAULT_CONNECTION_TTL) {
                locator.setConnectionTTL(SILENCE_MILLIS).setClientFailureCheckPeriod(SILENCE_MILLIS / 3);
            }
        }
    }

    /**
     * Reads a broker's topology from the packet itself. A broker with no cluster names no connector there. But Artemis
     * tells its listeners of the connector that this client used, so they can't tell a lone broker from the first of a
     * cluster.
     */
    private boolean noteTopology(Packet packet, RemotingConnection from) {
        if (packet instanceof ClusterTopologyChangeMessage news
                && !news.isExit()
                && !BEFORE_LOGIN.equals(news.getNodeID())) {
            Stream.of(news.getPair().getA(), news.getPair().getB())
                    .filter(Objects::nonNull)
                    .forEach(connector -> standIns.add(new ClusterNode(connector)));
        }
        return true;
    }

    /** Signs in as this user from now on, whatever the URL says. */
    public BrokerClient as(String user, @Nullable String password) {
        jms.setUser(user).setPassword(password);
        core.setUser(user).setPassword(password);
        return this;
    }

    /**
     * Speaks TLS from now on, whatever the URL says.
     *
     * @param trusted a file of certificates in PEM, or null for those that Java trusts
     */
    public BrokerClient overTls(@Nullable Path trusted) {
        for (ActiveMQConnectionFactory factory : List.of(jms, core)) {
            for (TransportConfiguration connector : factory.getStaticConnectors()) {
                connector.getParams().put(TransportConstants.SSL_ENABLED_PROP_NAME, true);
                if (trusted != null) {
                    connector.getParams().put(TransportConstants.TRUSTSTORE_TYPE_PROP_NAME, "PEMCA");
                    connector
                            .getParams()
                            .put(
                                    TransportConstants.TRUSTSTORE_PATH_PROP_NAME,
                                    trusted.toAbsolutePath().toString());
                }
            }
        }
        return this;
    }

    /** Returns the broker as JMS sees it. */
    public ConnectionFactory connectionFactory() {
        return jms;
    }

    /**
     * Opens a connection with one transacted session: to the URL's broker, or else to a backup or peer that it has
     * named.
     */
    public BrokerSession connect() throws ActiveMQException {
        try {
            return open(newConnection(null));
        } catch (ActiveMQNotConnectedException | ActiveMQConnectionTimedOutException e) {
            for (ClusterNode standIn : standIns) {
                try {
                    return connect(standIn);
                } catch (ActiveMQException other) {
                    e.addSuppressed(other);
                }
            }
            throw e;
        }
    }

    /** Opens a connection with one transacted session, to one broker of a cluster. */
    public BrokerSession connect(ClusterNode node) throws ActiveMQException {
        return open(newConnection(node));
    }

    /** Returns the active brokers of the cluster as last heard of. */
    public List<ClusterNode> nodes() {
        return core.getServerLocator().getTopology().getMembers().stream()
                .flatMap(member -> Stream.ofNullable(member.getPrimary()))
                .map(ClusterNode::new)
                .toList();
    }

    private BrokerSession open(ClientSessionFactory connection) throws ActiveMQException {
        try {
            return new BrokerSession(connection, () -> !standIns.isEmpty(), core.getUser(), core.getPassword(), clock);
        } catch (ActiveMQException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private ClientSessionFactory newConnection(@Nullable ClusterNode node) throws ActiveMQException {
        ServerLocator locator = core.getServerLocator();
        try {
            return node == null ? locator.createSessionFactory() : locator.createSessionFactory(withUrlOptions(node));
        } catch (ActiveMQException | RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new BrokerException("The broker at " + address + " can't be reached: " + e.getMessage(), e);
        }
    }

    /**
     * A broker advertises the options that its peers need. The URL's options, such as TLS and its trust store, override
     * those.
     */
    private TransportConfiguration withUrlOptions(ClusterNode node) {
        Map<String, Object> options = new HashMap<>(urlOptions());
        options.keySet().removeAll(Set.of(TransportConstants.HOST_PROP_NAME, TransportConstants.PORT_PROP_NAME));
        node.connector().getParams().forEach(options::putIfAbsent);
        return new TransportConfiguration(node.connector().getFactoryClassName(), options);
    }

    private Map<String, Object> urlOptions() {
        TransportConfiguration[] named = core.getStaticConnectors();
        return named == null || named.length == 0 ? Map.of() : named[0].getParams();
    }

    @Override
    public void close() {
        jms.close();
        core.close();
        threads.shutdown();
        timer.shutdownNow();
    }

    /** Returns the clock that this client was given. */
    public Clock clock() {
        return clock;
    }

    @Override
    public String toString() {
        return address;
    }
}
