package io.cacheport.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.server.access.Logins;
import io.cacheport.server.access.Role;
import io.cacheport.server.cli.Main;
import io.cacheport.server.http.Web;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.testing.SkippingClock;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.activemq.artemis.api.config.ActiveMQDefaultConfiguration;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ClientSessionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One server with users and a keystore, as its Core, AMQP and HTTP clients find it. */
class AccessTest {
    private static final long PATIENCE_MILLIS = 60_000;
    private static final String SECRET = "keystore-secret";
    private static final String LOOKUP = "cache.prices.lookup";
    private static final String ASK = "{\"sku\":\"none\"}";
    private static final SkippingClock CLOCK = new SkippingClock();

    @TempDir
    private static Path folder;

    private static Path keystore;
    private static Path certificate;
    private static Server server;
    private static ActiveMQConnectionFactory core;
    private static JmsConnectionFactory amqp;
    private static Web web;

    @BeforeAll
    static void start() throws Exception {
        SSLContext tls = makeKey();
        Path users = Logins.write(folder.resolve("users"));
        Logins.add(users, "other", Role.READ);
        Logins.add(users, "clerk", "none", "prices=write");
        Logins.add(users, "barred", "admin", "prices=none");
        Path routes = Files.writeString(folder.resolve("routes.yaml"), """
                - from: {uri: "cache:codes:changes", steps: [to: "cache:history:put"]}
                - from: {uri: "jms:codes", steps: [to: "cache:codes:put"]}
                - from: {uri: "jms:forward", steps: [to: "jms:cache.codes.put"]}
                - from: {uri: "platform-http:/codes", steps: [to: "cache:codes:put"]}
                """);
        Sheet codes = Sheet.named("codes")
                .key("code", FieldType.STRING)
                .data("n", FieldType.INT)
                .build();
        Sheet history = Sheet.parse("""
                {"name": "history", "fields": [{"name": "code", "type": "string", "key": true, "from": "entry/code"},
                  {"name": "action", "type": "string"}, {"name": "user", "type": "string", "optional": true}]}""");
        server = Servers.start(
                folder,
                List.of(Servers.example("prices"), codes, history),
                CLOCK,
                "--routes=" + routes,
                "--users=" + users,
                "--keystore=" + keystore,
                "--keystore-password=" + SECRET);
        core = new ActiveMQConnectionFactory(
                server.brokerUrl() + "&trustStoreType=PEMCA&trustStorePath=" + certificate);
        amqp = new JmsConnectionFactory("amqps://127.0.0.1:" + jmsPort());
        amqp.setSslContext(tls);
        web = new Web(HttpClient.newBuilder().sslContext(tls).build(), URI.create(server.httpUrl()), Map.of());
    }

    private static SSLContext makeKey() throws Exception {
        keystore = folder.resolve("server.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keystore",
                        keystore.toString(),
                        "-storepass",
                        SECRET,
                        "-alias",
                        "server",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=ip:127.0.0.1")
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(keystore.toFile(), SECRET.toCharArray());
        certificate = Files.writeString(
                folder.resolve("server.pem"),
                "-----BEGIN CERTIFICATE-----\n"
                        + Base64.getMimeEncoder()
                                .encodeToString(keys.getCertificate("server").getEncoded())
                        + "\n-----END CERTIFICATE-----\n");
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(keys);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        return tls;
    }

    @AfterAll
    static void stop() {
        core.close();
        server.close();
    }

    private static int jmsPort() {
        return URI.create(server.brokerUrl()).getPort();
    }

    private static JMSContext as(String user, String protocol) {
        return (protocol.equals("amqp") ? amqp : core).createContext(user, Logins.password(user));
    }

    private static boolean isLet(Runnable action) {
        try {
            action.run();
            return true;
        } catch (JMSRuntimeException e) {
            assertThat(e).hasStackTraceContaining("Security");
            return false;
        }
    }

    private static void ask(JMSContext jms, Destination replyTo, String body) {
        jms.createProducer().setJMSReplyTo(replyTo).send(jms.createQueue(LOOKUP), body);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            send,      cache.prices.lookup,    read
            send,      cache.prices.input,     write
            send,      cache.prices.enrich,    write
            send,      cache.prices.delete,    write
            send,      cache.prices.clear,     admin
            send,      cache.prices.error,     nobody
            send,      cache.later.clear.x,    nobody
            send,      activemq.management,    nobody
            send,      orders,                 write
            receive,   orders,                 write
            receive,   cache.prices.output,    write
            receive,   cache.prices.error,     write
            receive,   DLQ,                    write
            receive,   cache.prices.lookup,    nobody
            receive,   reply.other,            nobody
            subscribe, cache.prices.evicted,   write
            subscribe, cache.#,                nobody
            subscribe, activemq.notifications, nobody""")
    void eachDestinationTakesItsRoleOrAHigherOne(String action, String name, String least) {
        for (Role role : Role.values()) {
            try (JMSContext jms = as(role.toString(), "core")) {
                assertThat(isLet(jms, action, name))
                        .as(role.toString())
                        .isEqualTo(!least.equals("nobody") && role.includes(Role.of(least)));
            }
        }
    }

    private static boolean isLet(JMSContext jms, String action, String name) {
        return isLet(() -> {
            switch (action) {
                case "send" -> jms.createProducer().send(jms.createQueue(name), "[]");
                case "receive" ->
                    jms.createConsumer(jms.createQueue(name), "unset = 1").close();
                default -> jms.createConsumer(jms.createTopic(name)).close();
            }
        });
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            send,      cache.prices.input,   true,  false
            send,      cache.prices.lookup,  true,  false
            send,      cache.prices.clear,   false, false
            receive,   cache.prices.output,  true,  false
            receive,   cache.prices.error,   true,  false
            subscribe, cache.prices.evicted, true,  false
            receive,   DLQ,                  false, false
            send,      orders,               false, true""")
    void aRoleForACacheHoldsForItsDestinationsAlone(String action, String name, boolean forClerk, boolean forBarred) {
        try (JMSContext clerk = as("clerk", "core");
                JMSContext barred = as("barred", "core")) {
            assertThat(isLet(clerk, action, name)).isEqualTo(forClerk);
            assertThat(isLet(barred, action, name)).isEqualTo(forBarred);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"core", "amqp"})
    void aUserOfOneCacheIsAnsweredAndHasNoReplySentToAnother(String protocol) throws Exception {
        try (JMSContext jms = as("clerk", protocol)) {
            Destination own = jms.createTemporaryQueue();
            ask(jms, own, ASK);

            assertThat(jms.createConsumer(own).receive(PATIENCE_MILLIS).getBody(String.class))
                    .contains("missed");
            assertThat(isLet(() -> ask(jms, jms.createQueue("cache.totals.output"), ASK)))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"core", "amqp"})
    void aReaderIsAnsweredOnATemporaryQueueOrTheOneOfTheirNameAndWritesNothing(String protocol) throws Exception {
        try (JMSContext jms = as("read", protocol)) {
            for (Destination own : List.of(jms.createTemporaryQueue(), jms.createQueue("reply.read"))) {
                ask(jms, own, ASK);
                Message reply = jms.createConsumer(own).receive(PATIENCE_MILLIS);

                assertThat(reply.getBody(String.class)).contains("missed");
            }
            assertThat(isLet(() -> jms.createProducer().send(jms.createQueue("cache.prices.input"), "[]")))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"core", "amqp"})
    void aReplyGoesNowhereThatItsSenderHasNoRights(String protocol) throws Exception {
        try (JMSContext reader = as("read", protocol);
                JMSContext other = as("other", protocol);
                JMSContext writer = as("write", protocol)) {
            String others = other.createTemporaryQueue().getQueueName();

            for (String name : List.of("cache.prices.output", "orders", "reply.other", "reply.read::orders", others)) {
                assertThat(isLet(() -> ask(reader, reader.createQueue(name), ASK)))
                        .as(name)
                        .isFalse();
            }
            assertThat(isLet(() -> ask(reader, reader.createQueue("orders"), " ".repeat(300_000) + ASK)))
                    .isFalse();
            assertThat(isLet(() -> ask(writer, writer.createQueue("cache.prices.clear"), ASK)))
                    .isFalse();
            assertThat(isLet(() -> ask(writer, writer.createQueue("answers"), ASK)))
                    .isTrue();
            assertThat(isLet(() -> writer.createConsumer(writer.createQueue(others))))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"reply.read::orders-later", "cache.prices.output::mine", "reply.read::cache.later.clear"})
    void aReaderHangsNoQueueWhereItWouldGetOthersMessages(String queue) {
        try (JMSContext jms = as("read", "core")) {
            jms.createConsumer(jms.createQueue("reply.read")).close();

            assertThat(isLet(() -> jms.createConsumer(jms.createQueue(queue)))).isFalse();
        }
    }

    @Test
    void theBrokerDoesNotSayWhatAHiddenCachesQueueHolds() throws Exception {
        SimpleString errors = SimpleString.of("cache.prices.error");
        try (ClientSessionFactory connection = core.getServerLocator().createSessionFactory();
                ClientSession barred =
                        connection.createSession("barred", Logins.password("barred"), false, true, true, false, 0)) {
            assertThatThrownBy(() -> barred.queueQuery(errors)).isInstanceOf(ActiveMQSecurityException.class);
            assertThatThrownBy(() -> barred.addressQuery(errors)).isInstanceOf(ActiveMQSecurityException.class);
            assertThat(barred.queueQuery(SimpleString.of("cache.other.error")).isExists())
                    .isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"core", "amqp"})
    void theBrokerRefusesAHiddenCacheAsItDoesOneThatDoesNotExist(String protocol) {
        try (JMSContext jms = as("none", protocol)) {
            for (String action : List.of("send", "receive")) {
                assertThat(isLet(jms, action, "cache.prices.output")).isFalse();
                assertThat(isLet(jms, action, "cache.absent.output")).isFalse();
            }
        }
    }

    private static String code(String code) {
        return "{\"code\":\"" + code + "\",\"n\":1}";
    }

    /** Waits for the change of a code, and returns its user. */
    private static String userOf(String code) {
        return await().atMost(Duration.ofMillis(PATIENCE_MILLIS))
                .until(
                        () -> Web.json(web.as("read").get("/caches/history/entries?code=" + code))
                                .path(0),
                        row -> row.path("action").asText().equals("found"))
                .at("/entry/user")
                .asText("nobody");
    }

    @ParameterizedTest
    @CsvSource({"core, 0", "core, 300000", "amqp, 0", "amqp, 300000"})
    void aChangeIsOfItsSendersLoginWhateverTheMessageClaims(String protocol, int padding) throws Exception {
        try (JMSContext jms = as("write", protocol)) {
            for (String queue : List.of("cache.codes.put", "codes")) {
                jms.createProducer()
                        .setProperty("CamelCacheUser", "admin")
                        .setProperty("cacheUser", "admin")
                        .setProperty("JMSXUserID", "admin")
                        .send(jms.createQueue(queue), " ".repeat(padding) + code(queue + protocol + padding));
            }
        }

        assertThat(userOf("cache.codes.put" + protocol + padding)).isEqualTo("write");
        assertThat(userOf("codes" + protocol + padding)).isEqualTo("nobody");
    }

    @Test
    void noSenderSetsThePropertyThatTheBrokerVouchesFor() throws Exception {
        String property = "_AMQ_cacheport:sender";
        try (ClientSessionFactory connection = core.getServerLocator().createSessionFactory();
                ClientSession session =
                        connection.createSession("write", Logins.password("write"), false, true, true, false, 0)) {
            for (String queue : List.of("cache.codes.put", "forward")) {
                ClientMessage forged = session.createMessage(ClientMessage.TEXT_TYPE, true);
                forged.getBodyBuffer().writeNullableSimpleString(SimpleString.of(code("forged-" + queue)));
                session.createProducer(queue).send(forged.putStringProperty(property, "admin"));
            }
        }
        JmsConnectionFactory lax = new JmsConnectionFactory(amqp.getRemoteURI());
        lax.setSslContext(web.client().sslContext());
        lax.setValidatePropertyNames(false);
        try (JMSContext jms = lax.createContext("write", Logins.password("write"))) {
            Message forged = jms.createTextMessage(code("forged-amqp"));
            forged.setStringProperty(property, "admin");
            jms.createProducer().send(jms.createQueue("cache.codes.put"), forged);

            assertThatThrownBy(() -> jms.createProducer().send(jms.createQueue("forward"), forged))
                    .hasStackTraceContaining("is the server's own");
        }

        assertThat(userOf("forged-cache.codes.put")).isEqualTo("write");
        assertThat(userOf("forged-forward")).isEqualTo("nobody");
        assertThat(userOf("forged-amqp")).isEqualTo("write");
    }

    @Test
    void aChangeOverHttpIsOfItsLoginWhateverTheRequestClaims() {
        Web forger = web.as("write").with("CamelCacheUser", "admin").with("Content-Type", "application/json");
        forger.post("/caches/codes/put?CamelCacheUser=admin", code("api"));
        forger.post("/codes?CamelCacheUser=admin", code("route"));

        assertThat(userOf("api")).isEqualTo("write");
        assertThat(userOf("route")).isEqualTo("nobody");
    }

    @Test
    void aRetriedChangeIsOfTheUserWhoRetries() {
        try (JMSContext jms = as("write", "core")) {
            jms.createProducer()
                    .send(jms.createQueue("cache.codes.put"), "{\"code\":\"late\",\"n\":2,\"$if\":\"present\"}");
        }
        String id = await().atMost(Duration.ofMillis(PATIENCE_MILLIS))
                .until(
                        () -> Web.json(web.as("write").get("/caches/codes/errors"))
                                .at("/messages/0/id")
                                .asText(),
                        text -> !text.isEmpty());
        web.as("write").post("/caches/codes/put", code("late"));

        web.as("admin").post("/caches/codes/errors/" + id + "/retry", "");

        await().atMost(Duration.ofMillis(PATIENCE_MILLIS))
                .until(() -> userOf("late").equals("admin"));
    }

    @Test
    void theBrokerLetsNobodyInWithoutTheirPassword() {
        for (ConnectionFactory factory : List.of(core, amqp)) {
            assertThat(isLet(() -> factory.createContext().createTemporaryQueue()))
                    .isFalse();
            assertThat(isLet(() -> factory.createContext("admin", "wrong").createTemporaryQueue()))
                    .isFalse();
        }
        String builtIn = ActiveMQDefaultConfiguration.getDefaultClusterUser();
        assertThat(isLet(() -> core.createContext(builtIn, ActiveMQDefaultConfiguration.getDefaultClusterPassword())))
                .isFalse();
    }

    @Test
    void httpSpeaksOnlyTlsAndTakesTheSameUsers() {
        assertThat(web.get("/health").statusCode()).isEqualTo(200);
        assertThat(web.delete("/caches/prices").statusCode()).isEqualTo(401);
        assertThat(web.as("write").delete("/caches/prices").statusCode()).isEqualTo(403);
        assertThat(web.as("admin").delete("/caches/prices").statusCode()).isEqualTo(200);
        assertThatThrownBy(() -> Web.at(web.base().getPort()).get("/health")).hasMessage("GET /health");
    }

    @Test
    void theErrorQueueIsShownOverHttpAndKeepsItsMessages() throws Exception {
        try (JMSContext jms = as("write", "amqp")) {
            Destination input = jms.createQueue("cache.prices.input");
            jms.createProducer().setJMSCorrelationID("first").send(input, "{\"prise\":\"é\"}");
            jms.createProducer().send(input, "x".repeat(300_000));
            jms.createProducer().send(input, "é".repeat(5000).getBytes(UTF_8));
            jms.createProducer().send(input, "y".repeat(100_000));
        }
        try (JMSContext jms = as("write", "core")) {
            Message streamed = jms.createBytesMessage();
            streamed.setObjectProperty("JMS_AMQ_InputStream", new ByteArrayInputStream("{é".getBytes(UTF_8)));
            jms.createProducer().send(jms.createQueue("cache.prices.input"), streamed);
        }
        await().atMost(Duration.ofMillis(PATIENCE_MILLIS))
                .until(() -> errors("").path("size").asInt() == 5);

        assertThat(errors("?$limit=1").path("messages")).hasSize(1);
        JsonNode messages = errors("").path("messages");
        assertThat(messages.findValuesAsText("body"))
                .containsExactly("{\"prise\":\"é\"}", "x".repeat(4000), "é".repeat(4000), "y".repeat(4000), "{é");
        assertThat(messages.get(0).toString()).contains("\"port\":\"input\"", "unknown-field", "did you mean", "first");
        assertThat(messages.at("/1/bytes").asInt()).isGreaterThanOrEqualTo(300_000);
    }

    private static JsonNode errors(String query) {
        return Web.json(web.as("write").get("/caches/prices/errors" + query));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            read  | lookup | --cacert | 0 | missed
            read  | input  | --cacert | 2 | takes the role write
            barred | lookup | --cacert | 2 | has no role for cache.prices
            other | lookup | --cacert | 2 | does not let you in
            read  | lookup | --tls    | 2 | --cacert
            read  | lookup | plain    | 2 | --cacert""")
    void sendLogsInOverTls(String user, String port, String option, int status, String said) throws Exception {
        Path message = Files.writeString(folder.resolve("ask.json"), ASK);

        String output = run(
                Map.of("CACHEPORT_PASSWORD", Logins.password(user.equals("other") ? "read" : user)),
                status,
                "send",
                "prices",
                port + ":" + message,
                "--jms-port=" + jmsPort(),
                "--user=" + user,
                option.equals("--cacert") ? "--cacert=" + certificate : "--tls=" + option.equals("--tls"));

        assertThat(output).contains(said).doesNotContain(Logins.password("read"));
    }

    @Test
    void aWrongStartIsOneLineWithNoSecretInIt() {
        Map<List<String>, String> mends = Map.of(
                List.of("--http-port=" + web.base().getPort()), "give another with --http-port",
                List.of("--keystore=" + keystore, "--keystore-password=not-" + SECRET), "the password is wrong",
                List.of("--keystore=" + certificate), "no PKCS #12 or JKS keystore",
                List.of("--users=" + folder.resolve("nobody")), "no such file");

        mends.forEach((options, mend) -> {
            Stream<String> serve =
                    Stream.of("serve", "../cps-schemas/examples", "--jms-port=0", "--data=" + folder.resolve("unused"));
            String output = run(
                    Map.of("CACHEPORT_HTTP_PORT", "0"),
                    2,
                    Stream.concat(serve, options.stream()).toArray(String[]::new));

            assertThat(output).hasLineCount(1).contains(mend).doesNotContain(SECRET);
        });
    }

    @Test
    @Tag("slow")
    void aUserWhoIsAddedByTheCommandCanLogInWithoutARestart() {
        String users = folder.resolve("users").toString();
        InputStream keyboard = System.in;
        System.setIn(new ByteArrayInputStream("bö b's secret\r\n".getBytes(UTF_8)));
        try {
            assertThat(run(
                            Map.of(),
                            0,
                            "user",
                            "add",
                            users,
                            "bob",
                            "Write",
                            "--cache",
                            "prices=read",
                            "--cache=a=none"))
                    .contains("Added bob, with the role write,a=none,prices=read");
            assertThat(run(Map.of(), 2, "user", "add", users, "bob", "none", "--cache", "prices"))
                    .contains("write CACHE=ROLE");
            assertThat(run(Map.of(), 2, "user", "add", users, "bob", "root")).contains("read, write or admin");
        } finally {
            System.setIn(keyboard);
        }
        Web bob = web.as("bob", "bö b's secret");
        CLOCK.skip(Duration.ofSeconds(1));
        assertThat(bob.get("/user").body()).contains("\"role\":\"write\",\"caches\":{\"prices\":\"read\"}");

        assertThat(run(Map.of(), 0, "user", "remove", users, "bob")).contains("Removed bob");
        CLOCK.skip(Duration.ofSeconds(1));
        assertThat(bob.get("/user").statusCode()).isEqualTo(401);
    }

    private static String run(Map<String, String> environment, int status, String... args) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        PrintStream both = new PrintStream(output, true, UTF_8);
        assertThat(Main.run(environment, both, both, args)).as(output::toString).isEqualTo(status);
        return output.toString(UTF_8);
    }
}
