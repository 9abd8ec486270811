package io.cacheport.server.faults;

import io.cacheport.testing.Ports;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Carries all traffic between members, and can cut some of them off. Each member is known by a port here, and calls out
 * from a range of ports of its own. A cut is silent, like a pulled cable: no connection is closed.
 */
final class Switchboard implements AutoCloseable {
    private static final int OUTBOUND_PORTS = 100;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    final List<Integer> publicPorts;
    final List<Integer> ownPorts;
    private final int firstOutbound;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Closeable> sockets = ConcurrentHashMap.newKeySet();
    private final Map<Socket, Set<Integer>> silenced = new ConcurrentHashMap<>();

    /** Each is some members that hear each other, and none of the rest. */
    private final Set<Set<Integer>> islands = ConcurrentHashMap.newKeySet();

    Switchboard(int members) throws IOException {
        publicPorts = Rig.ports(members);
        ownPorts = Rig.ports(members);
        firstOutbound = Ports.range(members * OUTBOUND_PORTS);
        for (int i = 0; i < members; i++) {
            int member = i;
            ServerSocket listener = new ServerSocket(publicPorts.get(member), 50, LOOPBACK);
            sockets.add(listener);
            threads.execute(() -> accept(listener, member));
        }
    }

    /** Returns the lines of a member's network configuration that send its traffic through here. */
    String network(int member) {
        int first = firstOutbound + member * OUTBOUND_PORTS;
        return """
                public-address: 127.0.0.1:%d
                outbound-ports: [%d-%d]
                """.formatted(publicPorts.get(member), first, first + OUTBOUND_PORTS - 1);
    }

    private void accept(ServerSocket listener, int callee) {
        while (!listener.isClosed()) {
            try {
                Socket caller = listener.accept();
                sockets.add(caller);
                threads.execute(() -> connect(caller, callee));
            } catch (IOException closed) {
                return;
            }
        }
    }

    private void connect(Socket caller, int callee) {
        int from = Math.floorDiv(caller.getPort() - firstOutbound, OUTBOUND_PORTS);
        try (caller;
                Socket member = new Socket(LOOPBACK, ownPorts.get(callee))) {
            caller.setTcpNoDelay(true);
            member.setTcpNoDelay(true);
            threads.execute(() -> carry(member, caller, from, callee));
            carry(caller, member, from, callee);
        } catch (IOException notUpYet) {
            sockets.remove(caller);
        }
    }

    private void carry(Socket in, Socket out, int caller, int callee) {
        byte[] buffer = new byte[16 << 10];
        try (out) {
            for (int count; (count = in.getInputStream().read(buffer)) >= 0; ) {
                if (caller != callee && isCut(Set.of(caller, callee))) {
                    silenced.put(in, Set.of(caller, callee));
                }
                if (!silenced.containsKey(in)) {
                    out.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException hungUp) {
            sockets.remove(in);
        }
    }

    private boolean isCut(Set<Integer> ends) {
        return islands.stream()
                .anyMatch(island -> ends.stream().filter(island::contains).count() == 1);
    }

    void cutOff(int member) {
        split(Set.of(member));
    }

    void split(Set<Integer> island) {
        islands.add(island);
    }

    void reconnect(int member) throws IOException {
        islands.remove(Set.of(member));
        closeSilenced();
    }

    void heal() throws IOException {
        islands.clear();
        closeSilenced();
    }

    /** A connection that has lost bytes is of no more use once its ends hear each other again. */
    private void closeSilenced() throws IOException {
        for (Map.Entry<Socket, Set<Integer>> connection : Map.copyOf(silenced).entrySet()) {
            if (!isCut(connection.getValue())) {
                connection.getKey().close();
                silenced.remove(connection.getKey());
            }
        }
    }

    @Override
    public void close() throws IOException {
        for (Closeable socket : sockets) {
            socket.close();
        }
        threads.shutdown();
    }
}
