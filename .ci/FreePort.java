import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;

/**
 * Prints a free loopback port. It lies between the ports of the tests and those that the system hands out, so nothing
 * takes it before its server has started.
 */
class FreePort {
    public static void main(String[] arguments) throws IOException {
        for (int port : new Random().ints(100, 32_000, 32_768).toArray()) {
            try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                System.out.println(probe.getLocalPort());
                return;
            } catch (BindException taken) {
                System.err.println("Port " + port + " is taken");
            }
        }
        throw new IOException("No port is free");
    }
}
