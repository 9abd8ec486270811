package io.cacheport.server.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Network namespaces that stand for hosts. Each has a loopback of its own, a cable to a switch that only they can reach,
 * and a cable to this machine, for the test's requests and the database. A split moves cables to a second switch, so no
 * connection is told of it.
 */
final class Hosts implements AutoCloseable {
    private final long pid = ProcessHandle.current().pid();
    private final String prefix = "cp" + pid;
    private final String hub = prefix + "hub";
    private final List<String> namespaces = new ArrayList<>();
    private final List<String> cables = new ArrayList<>();
    private final Set<Closeable> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Integer> withoutDatabase = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** Makes some hosts, or skips the test if it may not. */
    static Hosts make(Rig rig, int count) throws Exception {
        Hosts hosts = rig.closeLater(new Hosts());
        assumeTrue(hosts.canBeMade(), "Network namespaces need root, and the ip of iproute2");
        hosts.connect(count);
        return hosts;
    }

    private boolean canBeMade() throws InterruptedException {
        try {
            return new ProcessBuilder("ip", "netns", "add", hub).start().waitFor() == 0 && namespaces.add(hub);
        } catch (IOException notInstalled) {
            return false;
        }
    }

    private void connect(int count) throws Exception {
        for (String name : List.of("switch0", "switch1")) {
            ip("-n " + hub + " link add name " + name + " up type bridge");
        }
        for (int host = 0; host < count; host++) {
            String name = prefix + "h" + host;
            ip("netns add " + name);
            namespaces.add(name);
            ip("-n " + hub + " link add name port" + host + " up master switch0 type veth peer name peers netns "
                    + name);
            ip("link add name " + name + " up type veth peer name outside netns " + name);
            cables.add(name);
            ip("address add " + outerAddress(host, 1) + "/30 dev " + name);
            ip("-n " + name + " address add " + outerAddress(host, 2) + "/30 dev outside");
            ip("-n " + name + " address add " + address(host) + "/24 dev peers");
            for (String device : List.of("lo", "outside", "peers")) {
                ip("-n " + name + " link set dev " + device + " up");
            }
        }
    }

    private static void ip(String arguments) throws IOException {
        Process ip = new ProcessBuilder(("ip " + arguments).split(" ", -1))
                .redirectErrorStream(true)
                .start();
        String said = new String(ip.getInputStream().readAllBytes(), UTF_8);
        assertThat(ip.onExit().join().exitValue())
                .as("ip %s: %s", arguments, said)
                .isZero();
    }

    /** Returns one end of a host's cable to this machine. 198.18.0.0/15 is set aside for tests of networks. */
    private String outerAddress(int host, int end) {
        return "198.18." + pid % 256 + "." + (pid / 256 % 8 * 32 + host * 4L + end);
    }

    /** Returns the address at which the other hosts reach one. */
    String address(int host) {
        return "198.19.0." + (host + 1);
    }

    /** Returns the option with which the test reaches a host's server. */
    String bind(int host) {
        return "--bind=" + outerAddress(host, 2);
    }

    Node place(Node server, int host) {
        return server.runBy("ip", "netns", "exec", prefix + "h" + host);
    }

    void split(int... island) throws Exception {
        for (int host : island) {
            ip("-n " + hub + " link set dev port" + host + " master switch1");
        }
    }

    void heal(int... island) throws Exception {
        for (int host : island) {
            ip("-n " + hub + " link set dev port" + host + " master switch0");
        }
    }

    /** Returns the URL at which a host reaches a PostgreSQL on this machine's loopback. */
    String database(int host, String url) throws IOException {
        URI database = URI.create(url.substring("jdbc:".length()));
        ServerSocket listener = new ServerSocket(0, 50, InetAddress.getByName(outerAddress(host, 1)));
        sockets.add(listener);
        threads.execute(() -> relay(host, listener, database.getPort()));
        return url.replace(database.getAuthority(), outerAddress(host, 1) + ":" + listener.getLocalPort());
    }

    void setReachesDatabase(int host, boolean reaches) {
        if (reaches) {
            withoutDatabase.remove(host);
        } else {
            withoutDatabase.add(host);
        }
    }

    private void relay(int host, ServerSocket listener, int port) {
        try {
            while (true) {
                Socket caller = listener.accept();
                Socket database = new Socket(InetAddress.getLoopbackAddress(), port);
                sockets.addAll(List.of(caller, database));
                threads.execute(() -> carry(host, caller, database));
                threads.execute(() -> carry(host, database, caller));
            }
        } catch (IOException closed) {
            sockets.remove(listener);
        }
    }

    private void carry(int host, Socket in, Socket out) {
        byte[] buffer = new byte[16 << 10];
        try (in;
                out) {
            out.setTcpNoDelay(true);
            for (int count; (count = in.getInputStream().read(buffer)) >= 0 && !withoutDatabase.contains(host); ) {
                out.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException hungUp) {
            sockets.remove(in);
        }
    }

    @Override
    public void close() throws IOException {
        for (Closeable socket : sockets) {
            socket.close();
        }
        threads.shutdown();
        for (String cable : cables) {
            ip("link delete dev " + cable);
        }
        for (String name : namespaces) {
            ip("netns delete " + name);
        }
    }
}
