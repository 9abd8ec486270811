package io.cacheport.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.server.Server;
import io.cacheport.server.Servers;
import io.cacheport.server.faults.OutsideBroker;
import io.cacheport.testing.Ports;
import jakarta.jms.JMSContext;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The console of a server that shares its caches with another, and has someone else's broker. */
class ConsoleClusterIT extends ConsoleFixture {
    private static ActiveMQServer broker;
    private static String brokerUrl;
    private static List<Integer> ports;
    private static Server first;
    private static Server second;

    @BeforeAll
    static void start() throws Exception {
        int port = Ports.free();
        brokerUrl = "tcp://127.0.0.1:" + port;
        broker = ActiveMQServers.newActiveMQServer(OutsideBroker.configuration(port, folder.resolve("broker")), true);
        broker.start();
        ports = List.of(Ports.free(), Ports.free());
        first = member("first", ports.get(0));
        second = member("second", ports.get(1));
    }

    private static Server member(String id, int port) throws Exception {
        return Servers.start(
                folder.resolve(id),
                List.of(Site.PRICES, Site.TOTALS),
                "--server-id=" + id,
                "--broker=" + brokerUrl,
                "--cluster-port=" + port,
                "--cluster-size=1",
                "--join=127.0.0.1:" + ports.get(0) + ",127.0.0.1:" + ports.get(1));
    }

    @AfterAll
    static void stop() throws Exception {
        try {
            Stream.of(second, first).filter(Objects::nonNull).forEach(Server::close);
        } finally {
            broker.stop();
        }
    }

    @Test
    void errorsOnAnOutsideBrokerAreListedRetriedMendedAndDiscarded() throws Exception {
        try (ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(brokerUrl);
                JMSContext jms = factory.createContext()) {
            for (String sku : List.of("A", "B", "C")) {
                jms.createProducer()
                        .setJMSCorrelationID("of-" + sku)
                        .send(
                                jms.createQueue("cache.prices.put"),
                                "{\"sku\":\"" + sku + "\",\"region\":\"EU\",\"stock\":\"x\"}");
            }
        }
        browser.open(first.httpUrl() + "/#prices/errors");
        see("#view", "3 messages on cache.prices.error", "invalid-value");

        browser.click("Retry");
        see(".errors li:last-child", "of-A");
        browser.click("Mend in Try it");
        soon(() -> assertThat(browser.value("textarea")).contains("\"B\""));
        browser.type("textarea", "{\"sku\":\"B\",\"region\":\"EU\",\"stock\":1}");
        browser.click("Send");
        see("#reply", "1 added");

        browser.click("Errors");
        browser.click("Discard…");
        browser.click("Discard");
        see("#view", "2 messages on");
        see(".errors li:first-child", "of-C");
        browser.click("Discard all…");
        browser.click("Discard");
        see("#view", "Discarded 2.", "Nothing waits");
        soon(() -> assertThat(broker.locateQueue("cache.prices.error").getMessageCount())
                .isZero());
    }

    @Test
    void theOverviewHasTheWholeClustersSizeAndEachServerAndClearsThemAll() {
        Web other = Web.at(second.httpUrl());
        soon(() -> assertThat(other.with("Idempotency-Key", "once")
                        .post("/caches/totals/put", "{\"account\":\"A\",\"amount\":1}")
                        .statusCode())
                .isEqualTo(200));
        browser.open(first.httpUrl() + "/#totals");
        soon(() -> assertThat(browser.texts(".figures > :first-child .figure")).containsExactly("1"));
        soon(() -> assertThat(browser.texts("[aria-label=Servers] td:first-child"))
                .containsExactlyInAnyOrder("first", "second"));
        assertThat(browser.texts("[aria-label=Servers] td:last-child"))
                .allMatch(text -> text.contains("Not since it started"));

        browser.click("Clear cache…");
        browser.click("Clear");

        see(".figures", "Entries0");
        soon(() -> assertThat(browser.texts("[aria-label=Servers] td:last-child"))
                .hasSize(2)
                .noneMatch(text -> text.contains("Not since")));
        assertThat(Web.json(other.get("/caches/totals")).path("size").asInt()).isZero();
        screenshot("cluster");
    }
}
