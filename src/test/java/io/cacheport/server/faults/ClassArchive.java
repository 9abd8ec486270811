package io.cacheport.server.faults;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * The classes that the demo loads, archived once for each build of the jar. A JVM that is given them starts in half the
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
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void make(Path file) throws IOException {
        Process demo = new ProcessBuilder(
                        Rig.JAVA,
                        "-XX:ArchiveClassesAtExit=" + file,
                        "-Xmx256m",
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        Rig.jar(),
                        "demo")
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start();
        assertThat(demo.onExit()
                        .orTimeout(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                        .join()
                        .exitValue())
                .as("the demo's exit status")
                .isZero();
    }
}
