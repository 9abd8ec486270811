package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.camel.CacheComponent;
import io.cacheport.server.Postgresql;
import io.cacheport.server.http.Web;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.ds.PGSimpleDataSource;

/** Servers and applications that need nothing but their PostgreSQL. {@link NamespacesIT} splits them. */
@EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
class JoinDatabaseIT {
    private static final String ONE = "{\"account\":\"a\",\"amount\":1}";

    @RegisterExtension
    final Rig rig = new Rig();

    private CamelContext application(Postgresql database, String sheet, String join) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setURL(database.pooledUrl());
        Properties properties = new Properties();
        properties.setProperty("camel.component.cache.sheets", "file:" + sheet);
        properties.setProperty("camel.component.cache.data-source", "#database");
        properties.setProperty("camel.component.cache.join", join);
        CamelContext context = rig.closeLater(new DefaultCamelContext());
        context.getRegistry().bind("database", source);
        context.getPropertiesComponent().setInitialProperties(properties);
        context.addComponent("cache", new CacheComponent());
        return context;
    }

    @Test
    void twoInstancesOfAnApplicationThatStartAtOnceShareTheirTotals() throws Exception {
        Postgresql database = Postgresql.newDatabase();
        String sheet = Adder.sheet(rig, "kept", true);
        List<CamelContext> pods =
                List.of(application(database, sheet, "database"), application(database, sheet, "database"));
        CompletableFuture<?> other = CompletableFuture.runAsync(pods.get(1)::start, start -> new Thread(start).start());
        pods.get(0).start();
        other.join();
        List<ProducerTemplate> senders =
                pods.stream().map(CamelContext::createProducerTemplate).toList();

        for (int total = 1; total <= 20; total++) {
            assertThat(senders.get(total % 2).requestBody("cache:kept", ONE, String.class))
                    .contains("\"total\":" + total + "}");
        }
        assertThatThrownBy(application(database, sheet, "")::start).hasStackTraceContaining("join=database");

        pods.get(0).stop();
        assertThat(senders.get(1).requestBody("cache:kept", ONE, String.class)).contains("\"total\":21}");
        CacheComponent survivor = pods.get(1).getComponent("cache", CacheComponent.class);
        await().atMost(Rig.PATIENCE)
                .untilAsserted(() -> assertThat(survivor.servers().size()).isOne());
    }

    @Test
    void serversLoseNoWriteToADeployAnOutageAFreezeOrAKill() throws Exception {
        Postgresql database = Postgresql.newDatabase();
        String[] arguments = {
            Adder.sheet(rig, "memory", false),
            Adder.sheet(rig, "kept", true),
            "--join=database",
            "--database=" + database.url()
        };
        List<Node> servers = Stream.of("old", "frozen", "last")
                .map(name -> rig.server(name, Rig.SMALL_JVM, arguments))
                .toList();
        Node frozen = servers.get(1);
        Node last = servers.get(2);
        Rig.startAll(servers.subList(0, 2));
        Adder memory = rig.closeLater(new Adder(frozen.web(), "memory"));
        Adder kept = rig.closeLater(new Adder(frozen.web(), "kept"));
        kept.awaitProgress();

        last.start().awaitReady();
        assertThat(servers.get(0).stop()).isZero();
        Adder both = rig.closeLater(new Adder(last.web(), "memory", "kept"));
        both.awaitProgress();
        // The list is as old as the server's last beat.
        for (Node server : List.of(frozen, last)) {
            await().atMost(Rig.PATIENCE)
                    .untilAsserted(() -> assertThat(
                                    Web.json(server.web().get("/servers")).findValuesAsText("id"))
                            .containsExactlyInAnyOrder("frozen", "last"));
        }

        // Before the freeze, as a shard that is still moving after that would need the database.
        database.goAway();
        Rig.letPass(Duration.ofSeconds(4)); // longer than a lease
        memory.awaitProgress();
        database.comeBack();
        kept.awaitProgress();

        frozen.pause();
        both.awaitProgress();
        frozen.resume();
        memory.awaitProgress();
        kept.awaitProgress();

        frozen.kill();
        memory.turnTo(last.web()).awaitProgress();
        kept.turnTo(last.web()).awaitProgress();

        both.close();
        memory.close();
        last.kill();
        kept.turnTo(frozen.start().awaitReady().web()).awaitProgress();
        Node.retire(frozen.web(), last);
        assertThat(Web.json(frozen.web().get("/caches/memory")).path("size").asInt())
                .isZero();
    }
}
