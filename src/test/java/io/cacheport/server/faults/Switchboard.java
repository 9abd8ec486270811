package io.cacheport.server.faults;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Carries all traffic between members, and can cut one of them off. Each member is known by a port here, and calls out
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
    private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();
    private volatile int cutOff = -1;

    Switchboard(int members) throws IOException {
        publicPorts = Rig.ports(members);
        ownPorts = Rig.ports(members);
        firstOutbound = Rig.portRange(members * OUTBOUND_PORTS);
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
                int cut = cutOff;
                if (cut >= 0 && (caller == cut) != (callee == cut)) {
                    silenced.add(in);
                }
                if (!silenced.contains(in)) {
                    out.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException hungUp) {
            sockets.remove(in);
        }
    }

    void cutOff(int member) {
        cutOff = member;
    }

    /** Lets traffic through again. A connection that has lost bytes is of no more use, and is closed. */
    void heal() throws IOException {
        cutOff = -1;
        for (Socket socket : silenced) {
            socket.close();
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
