package io.cacheport.server.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.http.Web;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A Java process that can be killed and started again. Each run has its own log. */
final class Node {
    final String name;
    final int jmsPort;
    private final Path folder;
    private final List<String> command;
    private volatile Process process;
    private int runs;

    Node(String name, Path folder, int jmsPort, List<String> command) {
        this.name = name;
        this.folder = folder;
        this.jmsPort = jmsPort;
        this.command = new ArrayList<>(command);
    }

    String url() {
        return "tcp://127.0.0.1:" + jmsPort;
    }

    /** Has the process started by a command that replaces itself with it. */
    Node runBy(String... launcher) {
        command.addAll(0, List.of(launcher));
        return this;
    }

    /** Has a server retire another that has ended, as soon as it has missed that. */
    static void retire(Web survivor, Node ended) {
        await(ended.name + " to be retired")
                .atMost(Rig.PATIENCE)
                .until(() -> survivor.delete("/servers/" + ended.name).statusCode() == 200);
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

    Web web() throws IOException {
        return Web.at(find("Console +(http://[^/]+)", log()));
    }

    /** Counts every thread, the JVM's own too. */
    long threads() throws Exception {
        return jcmd("Thread.print")
                .lines()
                .filter(line -> line.startsWith("\""))
                .count();
    }

    /** Returns the bytes that a full collection leaves. */
    long liveHeap() throws Exception {
        return Long.parseLong(find("Total +\\d+ +(\\d+)", jcmd("GC.class_histogram")));
    }

    Duration cpu() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    private String jcmd(String request) throws Exception {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Path output = folder.resolve(name + "-" + request + ".txt");
        Process asking = new ProcessBuilder(jcmd, String.valueOf(process.pid()), request)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(asking.waitFor(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .as(request)
                    .isTrue();
        } finally {
            asking.destroyForcibly();
        }
        assertThat(asking.exitValue()).as(Files.readString(output)).isZero();
        return Files.readString(output);
    }

    private static String find(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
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

    /** Freezes the process, as a long pause of its machine would. */
    void pause() throws IOException, InterruptedException {
        signal("-STOP");
    }

    void resume() throws IOException, InterruptedException {
        signal("-CONT");
    }

    private void signal(String signal) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill " + signal + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Asks the process to end, as Ctrl-C does, and returns its exit status. */
    int stop() throws Exception {
        process.destroy();
        return awaitExit();
    }

    int awaitExit() throws Exception {
        if (!process.waitFor(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            threads(); // leaves a dump beside the log
            throw new AssertionError(name + " does not end");
        }
        return process.exitValue();
    }

    void checkHeapSufficed() throws IOException {
        for (int run = 1; run <= runs; run++) {
            assertThat(logFile(run)).content().as(name).doesNotContain("OutOfMemoryError");
        }
    }
}
