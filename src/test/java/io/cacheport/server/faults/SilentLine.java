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
 * Carries connections to a PostgreSQL or a broker, and can fall silent. It then still accepts connections, but reads
 * nothing and closes nothing. A connection that has met the silence stays so for good, as after a failover.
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

    /** Without TLS, the driver has no time limit of its own; and with no prepared statements, it sends the text of each. */
    SilentLine(String jdbcUrl) throws IOException {
        this(
                jdbcUrl + "&sslmode=disable&prepareThreshold=0",
                URI.create(jdbcUrl.substring("jdbc:".length())).getPort());
    }

    SilentLine(Node broker) throws IOException {
        this(broker.url(), broker.jmsPort);
    }

    private SilentLine(String url, int port) throws IOException {
        this.url = url.replaceFirst(":" + port, ":" + listener.getLocalPort());
        this.port = port;
        threads.execute(this::accept);
    }

    /** Returns the URL by way of this line. */
    String url() {
        return url;
    }

    boolean isSilent() {
        return isSilent;
    }

    /** Falls silent once a client has sent this text. The other end still gets it. */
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
                Socket server = new Socket(LOOPBACK, port);
                sockets.addAll(Set.of(client, server));
                threads.execute(() -> carry(client, server));
                threads.execute(() -> carry(server, client));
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
