package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.server.Client;
import io.cacheport.store.Cluster;
import io.cacheport.testing.Ports;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.util.FileUtil;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The processes, ports and files of one test, all on loopback. Afterwards it ends the processes, checks that none ran
 * out of heap, and leaves their logs in {@code target/faults}.
 */
final class Rig implements BeforeEachCallback, AfterEachCallback {
    static final Duration PATIENCE = Duration.ofMinutes(2);
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final boolean TIMED = System.getProperty("timed") != null;

    /** Many JVMs share a few cores here, and the optimising compiler would take most of them. */
    static final String QUICK_COMPILER = "-XX:TieredStopAtLevel=1";

    static final List<String> SMALL_JVM_WITH_ALL_PARTITIONS = List.of("-Xmx256m", "-XX:+UseSerialGC");

    /**
     * Whenever a member comes or goes, Hazelcast moves its 271 partitions one at a time, though nearly all are empty. So
     * only the tests that strike in the midst of that, and a run that is held to its times, have them all.
     */
    static final List<String> SMALL_JVM = TIMED
            ? SMALL_JVM_WITH_ALL_PARTITIONS
            : Stream.concat(SMALL_JVM_WITH_ALL_PARTITIONS.stream(), Stream.of("-Dhazelcast.partition.count=47"))
                    .toList();

    private final List<Node> nodes = new CopyOnWriteArrayList<>();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final Thread orphanGuard = new Thread(this::killAll);
    private Path folder;

    @Override
    public void beforeEach(ExtensionContext test) throws IOException {
        folder = Path.of(
                        "target/faults",
                        test.getRequiredTestMethod().getName()
                                + test.getDisplayName().replaceFirst("^(?:\\[(\\d+)])?.*", "$1"))
                .toAbsolutePath();
        FileUtil.removeDir(folder.toFile());
        Files.createDirectories(folder.resolve("work"));
        Runtime.getRuntime().addShutdownHook(orphanGuard);
    }

    @Override
    public void afterEach(ExtensionContext test) throws Exception {
        try {
            while (!opened.isEmpty()) {
                opened.pop().close();
            }
        } finally {
            killAll();
            Runtime.getRuntime().removeShutdownHook(orphanGuard);
            FileUtil.removeDir(folder.resolve("work").toFile());
        }
        for (Node node : nodes) {
            node.checkHeapSufficed();
        }
    }

    private void killAll() {
        try {
            for (Node node : nodes) {
                node.kill();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    Client client(Node broker) {
        return closeLater(Client.core(broker.url()));
    }

    String file(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content).toString();
    }

    static List<Integer> ports(int count) {
        return IntStream.range(0, count).mapToObj(unused -> Ports.free()).toList();
    }

    static String addresses(List<Integer> ports) {
        return ports.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(","));
    }

    Node java(String name, int jmsPort, List<String> jvm, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(JAVA);
        command.add(QUICK_COMPILER);
        command.add("-XX:+ExitOnOutOfMemoryError");
        command.add("-Djava.io.tmpdir=" + folder.resolve("work"));
        command.add("-XX:SharedArchiveFile=" + ClassArchive.FILE);
        command.addAll(jvm);
        command.addAll(arguments);
        Node node = new Node(name, folder, jmsPort, command);
        nodes.add(node);
        return node;
    }

    static String jar() {
        return Objects.requireNonNull(System.getProperty("cacheport.jar"), "Run this suite with mvn -Pslow verify");
    }

    static String classPathOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toString();
    }

    /** Returns a server that has not started. It has a broker of its own, unless the arguments name one. */
    Node server(String name, List<String> jvm, String... arguments) {
        int jmsPort = Ports.free();
        List<String> serve =
                List.of("-jar", jar(), "serve", "--jms-port=" + jmsPort, "--data=work/" + name, "--server-id=" + name);
        boolean hasPort = Stream.of(arguments).anyMatch(argument -> argument.startsWith("--http-port"));
        return java(
                name,
                jmsPort,
                jvm,
                Stream.of(serve, hasPort ? List.<String>of() : List.of("--http-port=0"), List.of(arguments))
                        .flatMap(List::stream)
                        .toList());
    }

    /** Returns a server for each cluster port. None has started. */
    List<Node> cluster(List<Integer> ports, String... arguments) {
        return ports.stream()
                .map(port -> member("server-" + port, port, ports, arguments))
                .toList();
    }

    /** Returns two servers that have not started, of which either is a majority alone. */
    List<Node> pair(List<String> jvm, String sheet) {
        List<Integer> ports = ports(2);
        return ports.stream()
                .map(port -> member("server-" + port, jvm, port, ports, sheet, "--cluster-size=1"))
                .toList();
    }

    Node member(String name, int port, List<Integer> ports, String... arguments) {
        return member(name, SMALL_JVM, port, ports, arguments);
    }

    private Node member(String name, List<String> jvm, int port, List<Integer> ports, String... arguments) {
        Stream<String> joining = Stream.of("--cluster-port=" + port, "--join=" + addresses(ports));
        return server(name, jvm, Stream.concat(joining, Stream.of(arguments)).toArray(String[]::new));
    }

    static void startAll(List<Node> servers) throws IOException {
        for (Node server : servers) {
            server.start();
        }
        for (Node server : servers) {
            server.awaitReady();
        }
    }

    /** Starts an {@link OutsideBroker}. */
    Node broker(String... fullAtOneMessage) throws Exception {
        return broker(List.of(), fullAtOneMessage);
    }

    Node broker(List<String> properties, String... fullAtOneMessage) throws Exception {
        int port = Ports.free();
        List<String> run = List.of(
                "-cp",
                jar() + File.pathSeparator + classPathOf(OutsideBroker.class),
                OutsideBroker.class.getName(),
                String.valueOf(port),
                "work/broker");
        return java(
                        "broker",
                        port,
                        Stream.concat(SMALL_JVM.stream(), properties.stream()).toList(),
                        Stream.concat(run.stream(), Stream.of(fullAtOneMessage)).toList())
                .start()
                .awaitReady();
    }

    /** Writes the configuration of a member. The last argument holds more lines for its {@code network}. */
    String memberFile(int port, List<Integer> members, String network) throws IOException {
        return file(
                "member-" + port + ".yaml",
                """
                hazelcast:
                  cluster-name: cacheport
                  properties:
                    hazelcast.phone.home.enabled: false
                    hazelcast.socket.bind.any: false
                  network:
                    port: {port: %d, auto-increment: false}
                    interfaces: {enabled: true, interfaces: [127.0.0.1]}
                    join:
                      auto-detection: {enabled: false}
                      multicast: {enabled: false}
                      tcp-ip: {enabled: true, connection-timeout-seconds: 2, member-list: ["%s"]}
                """.formatted(port, addresses(members).replace(",", "\",\"")) + network.indent(4));
    }

    String clientFile(List<Integer> members) throws IOException {
        return file("client.yaml", """
                hazelcast-client:
                  cluster-name: cacheport
                  network:
                    auto-detection: {enabled: false}
                    cluster-members: ["%s"]
                """.formatted(addresses(members).replace(",", "\",\"")));
    }

    /** Waits until all the members are one cluster, and returns the place among them of the one that owns a shard. */
    static int owner(String shard, List<Integer> ports) {
        return await("one cluster of " + ports)
                .atMost(PATIENCE)
                .pollInSameThread()
                .until(() -> askOwner(shard, ports), place -> place >= 0);
    }

    private static int askOwner(String shard, List<Integer> ports) {
        ClientConfig config = Cluster.prepare(new ClientConfig()).setClusterName("cacheport");
        config.getNetworkConfig().addAddress(addresses(ports).split(",", -1));
        config.getConnectionStrategyConfig()
                .getConnectionRetryConfig()
                .setClusterConnectTimeoutMillis(PATIENCE.toMillis());
        HazelcastInstance client = HazelcastClient.newHazelcastClient(config);
        try {
            var owner = client.getPartitionService().getPartition(shard).getOwner();
            return owner == null || client.getCluster().getMembers().size() < ports.size()
                    ? -1
                    : ports.indexOf(owner.getAddress().getPort());
        } finally {
            client.shutdown();
        }
    }

    /** Lets a fault last. Whatever a test expects to happen, it awaits instead. */
    static void letPass(Duration time) {
        await().dontCatchUncaughtExceptions().pollDelay(time).forever().until(() -> true);
    }

    /** Prints a time. It is held to its limit only with {@code -Dtimed}, which needs an idle machine. */
    static void report(String what, Duration took, Duration limit) {
        System.out.println("TIME " + what + ": " + took.toMillis() + " ms, of " + limit.toMillis());
        if (TIMED) {
            assertThat(took).as(what).isLessThan(limit);
        }
    }
}
