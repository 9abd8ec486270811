package io.cacheport.server;

import io.cacheport.server.access.Keystore;
import io.cacheport.server.access.Users;
import io.cacheport.server.access.UsersFile;
import io.cacheport.time.Clock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options of {@code serve}. Each can also be given as a {@code CACHEPORT_} variable. */
public final class ServeOptions {

    @Option(
            names = "--jms-port",
            paramLabel = "PORT",
            description = "The embedded broker's port, for Core and AMQP; 0 takes a free one. Default: 61616.")
    int jmsPort = 61616;

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            description = "The HTTP port; 0 takes a free one. Default: 8080.")
    int httpPort = 8080;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "The address to listen on. Any but loopback needs --users. Default: 127.0.0.1.")
    InetAddress bind = InetAddress.getLoopbackAddress();

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description =
                    "Where the embedded broker keeps its messages, and a server that is alone its persistent tables. Default: cacheport-data.")
    Path data = Path.of("cacheport-data");

    @Option(
            names = "--broker",
            paramLabel = "URL",
            description = "Your own Artemis broker, such as tcp://host:61616, in place of the embedded one.")
    @Nullable
    String broker;

    @Option(
            names = "--database",
            paramLabel = "JDBC_URL",
            description = "The PostgreSQL or SQLite that keeps persistent tables. Default: SQLite in --data.")
    @Nullable
    String database;

    @Option(names = "--routes", paramLabel = "DIR", description = "A folder of Camel routes in YAML, or one such file.")
    @Nullable
    Path routes;

    @Option(
            names = "--output-ttl",
            paramLabel = "DURATION",
            description = "How long an unread reply stays on an output queue; 0 is for ever. Default: 1d.")
    Duration outputTtl = Duration.ofDays(1);

    /** How long a request queue is left after a first setback. No option sets it; tests shorten it. */
    Duration firstPause = Duration.ofMillis(100);

    /** How many request queues may have a connection at a time, however large the heap. Tests lower it. */
    int mostReaders = Integer.MAX_VALUE;

    /** How often the sheet files are looked at. Tests that look by themselves lengthen it. */
    Duration sheetLook = Duration.ofSeconds(1);

    @Option(
            names = "--users",
            paramLabel = "FILE",
            description = "Who may log in over HTTP and to the embedded broker; see the user command.")
    @Nullable
    Path users;

    @Option(
            names = "--keystore",
            paramLabel = "FILE",
            description = "A PKCS #12 or JKS key, with which HTTP and the embedded broker speak TLS.")
    @Nullable
    Path keystore;

    @Option(
            names = "--keystore-password",
            paramLabel = "SECRET",
            description = "Its password. CACHEPORT_KEYSTORE_PASSWORD keeps it out of the list of processes.")
    String keystorePassword = "";

    @Option(
            names = "--cluster-host",
            paramLabel = "ADDRESS",
            description =
                    "The address on which this server meets the others. Default: its own in --join, or with --join database 127.0.0.1.")
    @Nullable
    String clusterHost;

    @Option(
            names = "--cluster-port",
            paramLabel = "PORT",
            description =
                    "The port on which this server meets the others. Default: 5701, or with --join database a free one.")
    @Nullable
    Integer clusterPort;

    @Option(
            names = "--join",
            paramLabel = "database|HOST:PORT",
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            description =
                    "The word database, to share the caches through --database. Or the cluster address of every server, this one too.")
    List<String> join = new ArrayList<>();

    @Option(
            names = "--cluster-size",
            paramLabel = "N",
            description =
                    "How many servers there are at first; caches answer where most are present. Default: as in --join.")
    @Nullable
    Integer clusterSize;

    @Option(
            names = "--hazelcast",
            paramLabel = "FILE",
            description = "Your own Hazelcast member or client configuration, in XML or YAML.")
    @Nullable
    Path hazelcast;

    @Option(
            names = "--server-id",
            paramLabel = "NAME",
            description =
                    "What this server is called in its cluster, and in the status of a clear. Default: its cluster address.")
    @Nullable
    String serverId;

    /** Reads options as the command line has them. */
    public static ServeOptions parse(String... args) {
        ServeOptions options = new ServeOptions();
        new CommandLine(options)
                .registerConverter(Duration.class, Durations::parse)
                .parseArgs(args);
        return options;
    }

    /**
     * Returns where a listener can bind. A port in use is found here, before anything has started.
     *
     * @param port the port, or 0 for any that is free
     * @param option the option that sets the port
     * @throws Failure if the port is not available, or if the address is open to others and the server has no users
     */
    InetSocketAddress claim(InetAddress address, int port, String option) {
        if (users == null && !address.isLoopbackAddress()) {
            throw new Failure("Without users, anyone who reaches " + address.getHostAddress()
                    + " could read and change the caches; give --users FILE, or stay on 127.0.0.1");
        }
        if (port < 0 || port > 65535) {
            throw new Failure(option + " must be from 0 to 65535, but is " + port);
        }
        try (ServerSocket probe = new ServerSocket(port, 1, address)) {
            return new InetSocketAddress(address, probe.getLocalPort());
        } catch (IOException e) {
            throw unusable(new InetSocketAddress(address, port), option, e);
        }
    }

    static Failure unusable(InetSocketAddress address, String option, IOException cause) {
        return new Failure(
                "Port " + address.getPort() + " of " + address.getAddress().getHostAddress() + " can't be used ("
                        + cause.getMessage() + "); give another with " + option,
                cause);
    }

    /** Returns where HTTP can bind. A port of 0 stays so: one that is free now may not be in a second. */
    InetSocketAddress httpAddress() {
        if (httpPort != 0 && httpPort == jmsPort && broker == null) {
            throw new Failure("--http-port and --jms-port are both " + httpPort + "; give each its own");
        }
        claim(bind, httpPort, "--http-port");
        return new InetSocketAddress(bind, httpPort);
    }

    /** Whether other servers may share this one's caches. */
    boolean hasPeers() {
        return joinsByOptions() || hazelcast != null;
    }

    /** Whether the options themselves say how to join a cluster, rather than a Hazelcast configuration file. */
    boolean joinsByOptions() {
        return clusterPort != null || clusterHost != null || !join.isEmpty();
    }

    @Nullable
    Users readUsers(Clock clock) {
        return users == null ? null : new Users(new UsersFile(users), clock);
    }

    @Nullable
    Keystore openKeystore() {
        return keystore == null ? null : Keystore.open(keystore, keystorePassword);
    }
}
