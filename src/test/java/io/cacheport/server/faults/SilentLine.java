package io.cacheport.server.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Carries connections to a PostgreSQL, and can fall silent. It then still accepts connections, but reads nothing and
 * closes nothing. A connection that has met the silence stays so for good, as after a failover.
 */
final class SilentLine implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ServerSocket listener = new ServerSocket(0, 50, LOOPBACK);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final String url;
    private final int port;
    private volatile String lastWords;
    private volatile boolean isSilent;

    SilentLine(String url) throws IOException {
        this.url = url;
        this.port = URI.create(url.substring("jdbc:".length())).getPort();
        threads.execute(this::accept);
    }

    /**
     * Returns the database's URL by way of this line. Without TLS, the driver has no time limit of its own; and with no
     * prepared statements, it sends the text of each.
     */
    String url() {
        return url.replace(":" + port + "/", ":" + listener.getLocalPort() + "/")
                + "&sslmode=disable&prepareThreshold=0";
    }

    /** Falls silent once a client has sent this text. The database still gets it. */
    void fallSilentAfter(String text) {
        lastWords = text;
    }

    void fallSilent() {
        isSilent = true;
    }

    void recover() {
        lastWords = null;
        isSilent = false;
    }

    /** Ends every connection, so that clients have to make new ones. */
    void hangUp() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket database = new Socket(LOOPBACK, port);
                sockets.addAll(Set.of(client, database));
                threads.execute(() -> carry(client, database));
                threads.execute(() -> carry(database, client));
            }
        } catch (IOException closed) {
            threads.shutdown();
        }
    }

    private void carry(Socket in, Socket out) {
        byte[] buffer = new byte[16 << 10];
        try {
            out.setTcpNoDelay(true);
            for (int count; (count = in.getInputStream().read(buffer)) >= 0; ) {
                if (isSilent) {
                    return;
                }
                String awaited = lastWords;
                if (awaited != null
                        && in.getLocalPort() == listener.getLocalPort()
                        && new String(buffer, 0, count, ISO_8859_1).contains(awaited)) {
                    isSilent = true;
                }
                out.getOutputStream().write(buffer, 0, count);
            }
            out.close();
        } catch (IOException hungUp) {
            sockets.remove(in);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        hangUp();
    }
}
