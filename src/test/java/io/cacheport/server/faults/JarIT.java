package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.Client;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The jar, as a user runs it. */
class JarIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void jarAloneRunsTheDemo() throws Exception {
        Node demo = rig.java("demo", 0, List.of(), List.of("-jar", Rig.jar(), "demo"))
                .start();

        assertThat(demo.awaitExit()).isZero();
        assertThat(demo.log())
                .contains("From cache.prices.output", "From cache.prices.error")
                .doesNotContain("WARN");
    }

    @Test
    void jarHasItsOwnNoticeAndTheLicenceOfEveryLibraryInIt() throws Exception {
        try (FileSystem jar = FileSystems.newFileSystem(Path.of(Rig.jar()))) {
            assertThat(Files.readString(jar.getPath("META-INF/NOTICE")))
                    .isEqualTo(Files.readString(Path.of("../NOTICE")));
            assertThat(Files.readString(jar.getPath("META-INF/LICENSE")))
                    .isEqualTo(Files.readString(Path.of("../LICENSE")));

            List<MatchResult> libraries = Pattern.compile("(?m)^ +(\\(.*) \\([\\w.-]+:([\\w.-]+):.*")
                    .matcher(Files.readString(jar.getPath("META-INF/THIRD-PARTY.txt")))
                    .results()
                    .toList();
            assertThat(libraries)
                    .hasSizeGreaterThan(100)
                    .filteredOn(library -> !library.group(1).contains("Apache")
                            && !Files.isDirectory(jar.getPath("META-INF/licenses", library.group(2))))
                    .map(library -> library.group(2))
                    .as("those that NOTICE names")
                    .containsExactlyInAnyOrder("h2", "istack-commons-runtime", "pem-keystore");
        }
    }

    @Test
    void ctrlCFinishesTheMessageUnderWayAndKeepsTheNext() throws Exception {
        String routes = rig.file("slow.yaml", """
                - from:
                    uri: cache:things:output
                    steps:
                      - filter:
                          simple: "${body} contains 'slow'"
                          steps:
                            - log: Under way
                            - delay: {constant: 3000, asyncDelayed: false}
                """);
        Node server = rig.server(
                "server", List.of(), rig.file("things.json", Model.withShards(1).sheet()), "--routes=" + routes);
        server.start().awaitReady();
        try (Client client = Client.core(server.url())) {
            client.send(Model.INPUT, "{\"k\":\"slow\",\"v\":1}");
            client.send(Model.INPUT, "{\"k\":\"next\",\"v\":1}");
        }

        assertThat(server.awaitLog("Under way").stop()).isZero();

        assertThat(server.log()).endsWith("Stopped\n").doesNotContain("WARN", "ERROR");
        Client client = rig.client(server.start().awaitReady());
        assertThat(client.take("cache.things.output").getBody(String.class)).contains("slow");
        assertThat(client.take("cache.things.output").getBody(String.class)).contains("next");
        assertThat(server.log()).doesNotContain("Under way");
    }

    @Test
    void serverSaysLittleBeforeItsFirstReply() throws Exception {
        Node server = rig.server(
                "server", List.of(), rig.file("things.json", Model.withShards(1).sheet()));
        long start = System.nanoTime();

        assertThat(rig.client(server.start().awaitReady()).ask(Model.INPUT, "{\"k\":1,\"v\":1}"))
                .contains("added");

        Rig.report("start to first reply", Duration.ofNanos(System.nanoTime() - start), Duration.ofSeconds(4));
        assertThat(server.log().lines()).hasSizeLessThan(6);
    }
}
