package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.Client;
import java.time.Duration;
import java.util.List;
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
