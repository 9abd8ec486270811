package io.cacheport.server.routes;

import static io.cacheport.server.routes.Example.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotKillIT {
    private static final int ACCOUNTS = 300_000;

    @TempDir
    Path folder;

    @Test
    void theEarlierSnapshotLoadsWholeAfterAKillDuringTheNext() throws Exception {
        String snapshot = SnapshotRoutesTest.accounts(ACCOUNTS);
        Path file = Files.writeString(folder.resolve("snapshot.jsonl"), snapshot);
        Path part = folder.resolve("snapshot.jsonl.part");

        // A kill can come just after the rename, which leaves no part and shows nothing.
        for (int tries = 0; tries < 5 && !Files.exists(part); tries++) {
            killWhileItWrites(file, part);
        }

        assertThat(part).exists();
        assertThat(Files.readString(file).equals(snapshot)).isTrue();
        try (Example totals = new Example("snapshot", folder, Map.of("snapshot.file", file.toString()))) {
            assertThat(totals.size("totals")).isEqualTo(ACCOUNTS);
        }
        assertThat(part).doesNotExist();
        assertThat(Files.readString(file).equals(snapshot)).isTrue();
    }

    private void killWhileItWrites(Path file, Path part) throws Exception {
        String example = Example.folder("snapshot").toString();
        Path log = folder.resolve("log");
        ProcessBuilder command = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-jar",
                        System.getProperty("cacheport.jar"),
                        "serve",
                        example,
                        "--routes=" + example,
                        "--jms-port=0",
                        "--http-port=0",
                        "--data=" + folder.resolve("broker"))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.environment().putAll(Map.of("SNAPSHOT_FILE", file.toString(), "SNAPSHOT_PERIOD", "100ms"));
        Process server = command.start();
        try {
            await().atMost(Duration.ofMinutes(2))
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> !server.isAlive() || part.toFile().length() > 0);
            assertThat(server.isAlive()).as(Files.readString(log)).isTrue();
        } finally {
            server.destroyForcibly().waitFor();
        }
    }
}
