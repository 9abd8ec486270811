package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.Processor;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.IdempotentConsumerDefinition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteDataSource;

class IdempotentRepositoryTest {
    private static final Sheet SEEN =
            Sheet.named("seen").key("id", FieldType.STRING).build();
    private static final Sheet STORED =
            Sheet.named("seen").key("id", FieldType.STRING).persist().build();

    private final List<String> taken = new CopyOnWriteArrayList<>();
    private final Processor take = exchange -> taken.add(exchange.getMessage().getBody(String.class));

    @TempDir
    Path folder;

    private static IdempotentConsumerDefinition once(RouteBuilder on) {
        return on.from("direct:in").idempotentConsumer(on.body(), new CacheIdempotentRepository("seen"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMessageIsTakenOnceAndAgainOnlyAfterItHasFailed(boolean eager) {
        AtomicBoolean failing = new AtomicBoolean(true);
        try (Routes routes = new Routes(
                on -> on.from("direct:in")
                        .errorHandler(on.noErrorHandler())
                        .idempotentConsumer(on.body(), new CacheIdempotentRepository("seen"))
                        .eager(eager)
                        .process(exchange -> {
                            if (failing.getAndSet(false)) {
                                throw new IllegalStateException("down");
                            }
                            taken.add(exchange.getMessage().getBody(String.class));
                        }),
                SEEN)) {
            for (String id : List.of("a", "a", "b", "a", "b")) {
                routes.send("direct:in", id, Map.of(CacheConstants.REQUEST_ID, id));
            }

            assertThat(taken).containsExactly("a", "b");
            assertThat(routes.size("seen")).isEqualTo(2);
        }
    }

    @Test
    void aMessageThatCameWhileTheDatabaseWasAwayIsTakenOnce() {
        AtomicBoolean isAway = new AtomicBoolean();
        SQLiteDataSource database = new SQLiteDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                Connection real = super.getConnection();
                return (Connection) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                            if (isAway.get() && !method.getName().equals("close")) {
                                throw new SQLException("away");
                            }
                            try {
                                return method.invoke(real, arguments);
                            } catch (InvocationTargetException e) {
                                throw e.getCause();
                            }
                        });
            }
        };
        database.setUrl("jdbc:sqlite:" + folder.resolve("tables.db"));
        try (Routes routes = Routes.stored(database, null, on -> once(on).process(take), STORED)) {
            isAway.set(true);
            routes.clock.hurry(() -> routes.send("direct:in", "a", Map.of()));
            isAway.set(false);
            await().until(() -> routes.send("direct:in", "a", Map.of()).getException() == null);
            await().until(() -> routes.size("seen") == 1);

            assertThat(taken).containsExactly("a");
        }
    }

    @Test
    void aMessageWhoseServerDiedAtWorkIsTakenAgainAndOneThatWasDoneIsNot() throws SQLException {
        SQLiteDataSource database = Routes.sqlite(folder.resolve("tables.db"));
        Path atTheKill = folder.resolve("killed.db");
        Processor die = exchange -> {
            try (Connection connection = database.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute("VACUUM INTO '" + atTheKill + "'");
            }
        };
        try (Routes routes = Routes.stored(
                database, null, on -> once(on).filter(on.body().isEqualTo("b")).process(die), STORED)) {
            routes.ask("direct:in", "a");
            routes.ask("direct:in", "b");
        }

        try (Connection connection = Routes.sqlite(atTheKill).getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("UPDATE cacheport_holders SET seen = seen - 60000"); // it died a minute ago
        }

        try (Routes routes = Routes.stored(Routes.sqlite(atTheKill), null, on -> once(on).process(take), STORED)) {
            routes.ask("direct:in", "a");
            routes.ask("direct:in", "b");
            assertThat(taken).containsExactly("b");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDuplicateWaitsForTheDeliveryThatIsAtWorkAndIsTakenIfThatFails(boolean fails) throws Exception {
        CountDownLatch isAtWork = new CountDownLatch(1);
        CountDownLatch mayEnd = new CountDownLatch(1);
        try (Routes routes = new Routes(
                on -> once(on).process(exchange -> {
                            if (isAtWork.getCount() > 0) {
                                isAtWork.countDown();
                                mayEnd.await();
                                exchange.setException(fails ? new IllegalStateException("down") : null);
                            }
                        })
                        .process(take),
                SEEN)) {
            Thread first = new Thread(() -> routes.send("direct:in", "a", Map.of()));
            Thread duplicate = new Thread(() -> routes.send("direct:in", "a", Map.of()));
            first.start();
            isAtWork.await();
            duplicate.start();
            await().until(() -> !duplicate.isAlive() || duplicate.getState() == Thread.State.TIMED_WAITING);
            mayEnd.countDown();
            first.join();
            duplicate.join();

            assertThat(taken).containsExactly("a");
            assertThat(routes.size("seen")).isOne();
        }
    }

    @Test
    void aDeliveryDoesNotWaitForItsOwnClaim() {
        try (Routes routes = new Routes(
                on -> {
                    once(on).process(take);
                    on.from("direct:loop")
                            .loop(2)
                            .to("direct:in")
                            .end()
                            .split(on.body())
                            .to("direct:in");
                },
                SEEN)) {
            routes.ask("direct:loop", "a");
            assertThat(taken).containsExactly("a");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRetryOfAWholeRouteDoesTheWorkAgainOnlyIfThatHadFailed(boolean failsAtWork) {
        AtomicBoolean failing = new AtomicBoolean(true);
        Processor failOnce =
                exchange -> exchange.setException(failing.getAndSet(false) ? new IllegalStateException("down") : null);
        try (Routes routes = new Routes(
                on -> {
                    on.from("direct:retried")
                            .errorHandler(on.defaultErrorHandler()
                                    .maximumRedeliveries(1)
                                    .redeliveryDelay(0))
                            .to("direct:inner");
                    on.from("direct:inner")
                            .errorHandler(on.noErrorHandler())
                            .idempotentConsumer(on.body(), new CacheIdempotentRepository("seen"))
                            .process(failsAtWork ? failOnce : exchange -> {})
                            .process(take)
                            .end()
                            .process(failOnce);
                },
                SEEN)) {
            routes.ask("direct:retried", "a");
            routes.ask("direct:retried", "a");
            assertThat(taken).containsExactly("a");
        }
    }

    @Test
    void itServesThePartsOfASplit() {
        try (Routes routes = new Routes(
                on -> on.from("direct:in")
                        .split(on.body())
                        .idempotentConsumer(on.body(), new CacheIdempotentRepository("seen"))
                        .process(take),
                SEEN)) {
            routes.ask("direct:in", "a,b,a");
            assertThat(taken).containsExactly("a", "b");
        }
    }

    @Test
    void withoutRemoveOnFailureTheIdOfAFailedMessageStays() {
        try (Routes routes = new Routes(
                on -> once(on).removeOnFailure(false).process(take).throwException(new IllegalStateException("down")),
                SEEN)) {
            routes.send("direct:in", "a", Map.of());
            assertThat(routes.send("direct:in", "a", Map.of()).getException()).isNull();
            assertThat(taken).containsExactly("a");
            assertThat(routes.size("seen")).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFileConsumerStoresTheNamesOfTheFilesThatItHasRead(boolean eager) throws Exception {
        Files.writeString(folder.resolve("a.txt"), "a");
        try (Routes routes = Routes.with(
                context -> context.getRegistry().bind("read", new CacheIdempotentRepository("seen")), SEEN)) {
            routes.context.addService(routes.context.getRegistry().lookupByName("read"));
            routes.add(on -> on.from("file:" + folder + "?noop=true&initialDelay=0&delay=10&idempotentRepository=#read"
                            + "&idempotentEager=" + eager)
                    .process(take));
            await().until(() -> routes.size("seen") == 1);
            Files.writeString(folder.resolve(".b"), "b");
            Files.move(folder.resolve(".b"), folder.resolve("b.txt"));
            await().until(() -> routes.size("seen") == 2);

            assertThat(taken).containsExactly("a", "b");
        }
    }

    @Test
    void aCacheWithAnotherKeyStopsStartUp() {
        try (Routes routes = new Routes(Routes.PRICES)) {
            assertThatThrownBy(() -> routes.add(on -> on.from("direct:in")
                            .idempotentConsumer(on.body(), new CacheIdempotentRepository("prices"))
                            .log("once")))
                    .hasStackTraceContaining("key is one string");
        }
    }
}
