package io.cacheport.store;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/**
 * Loopback ports for what must know its port before it starts, or starts again on the same one.
 *
 * <p>They lie below the ports that the system hands out, so none is taken while its server is down. Each JVM has a
 * block of its own, which it claims by listening on the block's first port until it ends.
 */
public final class Ports {
    private static final int FIRST = 10_000;
    private static final int END = 12_000;
    private static final int BLOCK = 100;
    private static final ServerSocket CLAIM = claimBlock();

    private static int used;

    private Ports() {}

    private static ServerSocket claimBlock() {
        IOException taken = null;
        for (int port = FIRST; port < END; port += BLOCK) {
            try {
                return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
            } catch (IOException e) {
                taken = e;
            }
        }
        throw new IllegalStateException("No block of ports is free", taken);
    }

    /** Returns a port that nothing listens on. */
    public static int free() {
        for (int tries = 0; tries < BLOCK; tries++) {
            int port = range(1);
            try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException taken) {
                System.out.println("Port " + port + " is taken: " + taken.getMessage());
            }
        }
        throw new IllegalStateException("No port is free");
    }

    /** Sets so many ports aside, and returns the first. At the end of the block it begins again. */
    private static synchronized int range(int count) {
        int skipped = used + count < BLOCK ? used : 0;
        used = skipped + count;
        return CLAIM.getLocalPort() + 1 + skipped;
    }
}
