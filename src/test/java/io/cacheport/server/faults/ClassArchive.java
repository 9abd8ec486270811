package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** The classes that the demo loads, archived once by each fork of the tests. A JVM that is given them starts in half the time, and the suite starts hundreds. */
final class ClassArchive {
    static final Path FILE =
            make(Path.of("target", "classes-" + ProcessHandle.current().pid() + ".jsa")
                    .toAbsolutePath());

    private ClassArchive() {}

    private static Path make(Path file) {
        try {
            file.toFile().deleteOnExit();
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
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
