package io.cacheport.server.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A Java process that can be killed and started again. Each run has its own log. */
final class Node {
    final String name;
    final int jmsPort;
    private final Path folder;
    private final List<String> command;
    private Process process;
    private int runs;

    Node(String name, Path folder, int jmsPort, List<String> command) {
        this.name = name;
        this.folder = folder;
        this.jmsPort = jmsPort;
        this.command = command;
    }

    String url() {
        return "tcp://127.0.0.1:" + jmsPort;
    }

    Node start() throws IOException {
        runs++;
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.to(logFile(runs).toFile()));
        builder.environment().keySet().removeIf(variable -> variable.startsWith("CACHEPORT_"));
        process = builder.start();
        return this;
    }

    Node awaitReady() throws IOException {
        return awaitLog("Ready");
    }

    Node awaitLog(String words) throws IOException {
        await(name + " to say " + words).atMost(Rig.PATIENCE).until(() -> !process.isAlive() || log().contains(words));
        assertThat(log()).as("the log of " + name).contains(words);
        return this;
    }

    String log() throws IOException {
        return new String(Files.readAllBytes(logFile(runs)), UTF_8);
    }

    private Path logFile(int run) {
        return folder.resolve(name + "-" + run + ".log");
    }

    /** Ends the process as {@code kill -9} does. */
    void kill() throws InterruptedException {
        if (process != null) {
            process.destroyForcibly().waitFor();
        }
    }

    /** Asks the process to end, as Ctrl-C does, and returns its exit status. */
    int stop() throws InterruptedException {
        process.destroy();
        return awaitExit();
    }

    int awaitExit() throws InterruptedException {
        assertThat(process.waitFor(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as(name + " ends")
                .isTrue();
        return process.exitValue();
    }

    void checkHeapSufficed() throws IOException {
        for (int run = 1; run <= runs; run++) {
            assertThat(logFile(run)).content().as(name).doesNotContain("OutOfMemoryError");
        }
    }
}
