package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.Client;
import io.cacheport.testing.Ports;
import jakarta.jms.DeliveryMode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that only a restart can mend ends itself, even though an orderly stop would take an hour. */
class ExitIT {
    @RegisterExtension
    final Rig rig = new Rig();

    /** Starts a server as plain {@code java -jar} does, and has a route take these steps. */
    private Node serverThatRuns(String steps, String collector, String... options) throws Exception {
        String routes = rig.file("routes.yaml", """
                - from:
                    uri: direct:on-stop
                    steps:
                      - delay: {constant: 3600000, asyncDelayed: false}
                - from:
                    uri: jms:trigger
                    steps:
                """ + steps.indent(6));
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.add("--routes=" + routes);
        arguments.add(rig.file("things.json", Model.withShards(1).sheet()));
        Node server = rig.server(
                        "server",
                        List.of("-Xmx256m", collector, "-XX:-ExitOnOutOfMemoryError"),
                        arguments.toArray(String[]::new))
                .start()
                .awaitReady();
        Client client = Client.core(server.url());
        rig.closeLater(client)
                .jms
                .createProducer()
                .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                .send(client.jms.createQueue("trigger"), "");
        return server;
    }

    @Test
    void serverWhoseHazelcastHasDiedExitsWith2() throws Exception {
        Node server = serverThatRuns(
                "- bean: {beanType: com.hazelcast.core.Hazelcast, method: shutdownAll}",
                "-XX:+UseSerialGC",
                "--cluster-port=" + Ports.free());

        assertThat(server.awaitExit()).isEqualTo(2);
        assertThat(server.log()).contains("Hazelcast has shut down");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseSerialGC", "-XX:+UseG1GC"})
    void serverThatRanOutOfHeapExitsWith2ThoughTheErrorWasSwallowed(String collector) throws Exception {
        Node server = serverThatRuns("""
                - doTry:
                    steps:
                      - bean: {beanType: java.nio.ByteBuffer, method: "allocate(1000000000)"}
                    doCatch:
                      - exception: [java.lang.Throwable]
                        steps:
                          - log: "Swallowed: ${exception.cause.message} ${exception.message}"
                """, collector);

        assertThat(server.awaitExit()).isEqualTo(2);
        assertThat(server.log()).contains("The heap is exhausted");
    }

    @Test
    void requestThatExhaustsTheHeapTwiceIsADeadLetterAndTheServerThenStaysUp() throws Exception {
        String routes = rig.file("routes.yaml", """
        - from:
            uri: cache:things:output
            steps:
              - filter:
                  simple: "${body} contains 'poison'"
                  steps:
                    - doTry:
                        steps:
                          - bean: {beanType: java.nio.ByteBuffer, method: "allocate(1000000000)"}
                        doCatch:
                          - exception: [java.lang.Throwable]
                            steps:
                              - delay: {constant: 3600000, asyncDelayed: false}
        """);
        List<String> jvm = new ArrayList<>(Rig.SMALL_JVM);
        jvm.add("-XX:-ExitOnOutOfMemoryError");
        Node server = rig.server(
                "server",
                jvm,
                "--routes=" + routes,
                rig.file("things.json", Model.withShards(1).sheet()));
        rig.client(server.start().awaitReady()).send(Model.INPUT, "{\"k\":\"poison\",\"v\":1}");
        assertThat(server.awaitExit()).isEqualTo(2);
        assertThat(server.log()).contains(Model.INPUT);
        assertThat(server.start().awaitExit()).isEqualTo(2);

        Client client = rig.client(server.start().awaitReady());

        assertThat(client.take("DLQ").getStringProperty("cacheFailure")).contains("out of heap twice");
        assertThat(client.ask(Model.INPUT, "{\"k\":\"next\",\"v\":1}")).contains("added");
    }
}
