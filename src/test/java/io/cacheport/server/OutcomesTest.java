package io.cacheport.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.Hazelcast;
import io.cacheport.server.http.Web;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoreException;
import io.cacheport.testing.Ports;
import io.cacheport.testing.SkippingClock;
import jakarta.jms.Message;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.builder.RouteBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each way in which a message can fail, as a sender on JMS and a sender on HTTP see it. */
class OutcomesTest {
    private static final String ENTRY = "{\"k\":1,\"v\":1}";
    private static final AtomicInteger tries = new AtomicInteger();
    private static volatile StoreException.Kind failure;
    private static final List<String> refused = new CopyOnWriteArrayList<>();
    private static final SkippingClock clock = new SkippingClock();
    private static Server server;
    private static Client client;
    private static Web web;

    private static Sheet table(String name) {
        return Sheet.parse("""
                {"name": "%s", "fields": [{"name": "k", "type": "int", "key": true}, {"name": "v", "type": "int"},
                  {"name": "writes", "type": "int", "compute": "COALESCE(_cacheValue, 0) + 1"}]}""".formatted(name));
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        server = Servers.start(
                folder,
                List.of(
                        table("a"),
                        table("b"),
                        table("failing"),
                        table("refusing"),
                        Sheet.parse("{\"name\":\"files\",\"kind\":\"documents\"}")),
                clock,
                "--cluster-port=" + Ports.free()); // only a member can lose a chunk
        RouteBuilder.addRoutes(server.context(), routes -> {
            routes.errorHandler(routes.noErrorHandler());
            routes.from("cache:a:output").setBody(routes.constant("nonsense")).to("cache:b");
            routes.from("cache:refusing:error")
                    .process(exchange -> refused.add(exchange.getMessage().getBody(String.class)))
                    .process(exchange -> refused.add(exchange.getMessage().getBody(String.class)));
            routes.from("cache:failing:output").process(exchange -> {
                StoreException.Kind kind = failure;
                tries.incrementAndGet();
                if (kind != null) {
                    throw new StoreException(kind, "The store says " + kind);
                }
            });
        });
        client = Client.core(server.brokerUrl());
        web = Web.at(server.httpUrl());
    }

    @AfterAll
    static void stop() {
        client.close();
        server.close();
    }

    @AfterEach
    void leavesNothingBehind() throws Exception {
        failure = null;
        client.ask("cache.failing.clear", "");
        tries.set(0);
        for (String queue : List.of("DLQ", "cache.a.error", "cache.failing.error", "cache.files.error")) {
            assertThat(client.count(queue)).as(queue).isZero();
        }
    }

    @Test
    void everyStepOfAnErrorRouteCanReadABodyThatWaitsOnDisk() throws Exception {
        String large = "{\"nonsense\":\"" + "x".repeat(2_200_000) + "\"}";

        assertThat(client.ask("cache.refusing.input", large)).contains("unknown-field");
        assertThat(client.take("cache.refusing.error").getBody(String.class).equals(large))
                .isTrue();
        assertThat(refused.stream().map(large::equals)).containsExactly(true, true);
    }

    @Test
    void rejectionByAnotherCacheIsAFailedRouteAndNotTheSendersFault() throws Exception {
        HttpResponse<String> reply = web.post("/caches/a/input", ENTRY);
        assertThat(reply.statusCode()).isEqualTo(500);
        assertThat(reply.body()).doesNotContain("malformed");

        assertThat(client.ask("cache.a.input", client.text(ENTRY)).getStringProperty("cacheFailure"))
                .startsWith("b");
        assertThat(client.take("DLQ").getBody(String.class)).isEqualTo(ENTRY);
        assertThat(web.get("/caches/a/export").body()).contains("\"writes\":2");
    }

    @ParameterizedTest
    @EnumSource(names = {"DATA_LOST", "NO_HEAP"})
    void whatNoRetryCanAnswerIsADeadLetterAtOnce(StoreException.Kind kind) throws Exception {
        failure = kind;

        assertThat(client.ask("cache.failing.input", ENTRY)).contains("The store says " + kind);
        assertThat(tries).hasValue(1);
        assertThat(client.take("DLQ").getBody(String.class)).isEqualTo(ENTRY);

        HttpResponse<String> reply = web.post("/caches/failing/input", ENTRY);
        assertThat(reply.statusCode()).isEqualTo(500);
        assertThat(reply.body()).contains("The store says " + kind);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNAVAILABLE", "BUSY"})
    void outageIsWaitedOut(StoreException.Kind kind) throws Exception {
        failure = kind;
        HttpResponse<String> reply = web.post("/caches/failing/lookup", "{\"k\":1}");
        assertThat(reply.statusCode()).isEqualTo(503);
        assertThat(Web.header(reply, "Retry-After")).isEqualTo("1");

        client.send("cache.failing.input", ENTRY);
        client.send("cache.failing.input", ENTRY);
        await().atMost(Duration.ofMinutes(1)).until(() -> tries.get() > 15);
        failure = null;

        Message retried = client.take("cache.failing.output");
        assertThat(retried.getBody(String.class)).contains("\"writes\":1");
        assertThat(retried.getObjectProperty("cacheRepeat")).isEqualTo(true);
        assertThat(client.take("cache.failing.output").getBody(String.class)).contains("\"writes\":2");
    }

    @Test
    void misconfigurationShowsInHealthAndKeepsTheMessage() throws Exception {
        failure = StoreException.Kind.MISCONFIGURED;
        HttpResponse<String> reply = web.post("/caches/failing/input", "{\"k\":2}");
        assertThat(reply.statusCode()).isEqualTo(500);
        assertThat(reply.body()).contains("The store says MISCONFIGURED");
        assertThat(web.get("/health").body()).contains("DOWN", "The store says MISCONFIGURED");

        client.send("cache.failing.input", ENTRY);
        await().atMost(Duration.ofMinutes(1)).until(() -> tries.get() > 2);
        failure = null;

        assertThat(client.take("cache.failing.output").getBody(String.class)).contains("\"writes\":1");
        clock.skip(Duration.ofSeconds(15));
        await().atMost(Duration.ofMinutes(1)).until(() -> web.get("/health").statusCode() == 200);
    }

    @Test
    void documentThatHasLostAChunkIsADeadLetterAndTheQueueGoesOn() throws Exception {
        web.post("/caches/files/save?key=large&readFromApi=true", "x".repeat(21 << 20));

        Hazelcast.getAllHazelcastInstances()
                .forEach(member -> member.getMap("cacheport.chunks.files").clear());
        server.context().createProducerTemplate().sendBody("cache:files:save?key=small", "whole");

        assertThat(client.ask("cache.files.read", "{\"save_key\":\"large\"}")).contains("lost");
        assertThat(client.take("DLQ").getStringProperty("cacheFailure")).contains("lost");
        assertThat(client.ask("cache.files.read", "{\"save_key\":\"small\"}")).isEqualTo("whole");
        assertThat(web.get("/caches/files/documents/large").statusCode()).isEqualTo(500);
    }
}
