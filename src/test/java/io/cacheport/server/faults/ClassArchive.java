package io.cacheport.server.faults;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.Client;
import io.cacheport.testing.Ports;
import java.io.File;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The classes that a server of a cluster loads, archived once for each build of the jar. A JVM that is given them starts in half the
 * time, and the suite starts hundreds.
 */
final class ClassArchive {
    static final Path FILE = upToDate(Path.of("target", "faults.jsa").toAbsolutePath());

    private ClassArchive() {}

    /** The first fork of the tests makes the archive, while the others wait. */
    private static Path upToDate(Path file) {
        try (FileChannel lock = FileChannel.open(Path.of(file + ".lock"), CREATE, WRITE)) {
            lock.lock();
            if (file.toFile().lastModified() < new File(Rig.jar()).lastModified()) {
                make(file);
            }
            return file;
        } catch (Exception e) {
            throw new IllegalStateException("No archive of classes could be made", e);
        }
    }

    private static void make(Path file) throws Exception {
        Path folder = Files.createTempDirectory(file.getParent(), "archive");
        Files.writeString(folder.resolve("things.json"), Model.withShards(2).sheet());
        int jmsPort = Ports.free();
        List<String> command =
                new ArrayList<>(List.of(Rig.JAVA, Rig.QUICK_COMPILER, "-XX:ArchiveClassesAtExit=" + file));
        command.addAll(List.of("-Xmx256m", "-jar", Rig.jar(), "serve", "things.json", "--http-port=0"));
        command.addAll(List.of("--jms-port=" + jmsPort, "--cluster-port=" + Ports.free()));
        Node server = new Node("server", folder, jmsPort, command).start();
        try (Client client = Client.core(server.awaitReady().url())) {
            client.ask(Model.INPUT, Model.withShards(2).message(0, 0));
            server.web().get("/caches");
        } finally {
            server.stop();
        }
        assertThat(file).as(server.log()).exists();
    }
}
