package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.CacheConstants;
import io.cacheport.server.Postgresql;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;

/** An application's persistent table in a PostgreSQL that it shares, reaches through a pooler, or can't hear. */
@EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
class DatabaseIT {
    private static final String SILENCE = "has not answered for 5 seconds";
    private static final String SETTINGS = """
            concat_ws(' ', current_setting('synchronous_commit'), current_setting('transaction_isolation'),
              current_setting('lock_timeout'), current_setting('idle_in_transaction_session_timeout'))""";

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** Keeps totals, in more shards than it has connections. */
    private static final class Application implements AutoCloseable {
        private final CamelContext context = new DefaultCamelContext();
        private final ProducerTemplate template;

        Application(DataSource database) {
            CacheComponent component = new CacheComponent();
            component.setDataSource(database);
            component.addSheet(Sheet.named("totals")
                    .key("k", FieldType.INT)
                    .data("amount", FieldType.INT)
                    .computed("n", FieldType.LONG, "COALESCE(_cacheValue, 0) + amount")
                    .persist()
                    .build());
            component.addSheet(Sheet.named("notes")
                    .key("k", FieldType.INT)
                    .data("note", FieldType.STRING)
                    .shards(6)
                    .persist()
                    .build());
            context.disableJMX();
            context.addComponent("cache", component);
            try {
                context.start();
            } catch (RuntimeException e) {
                context.stop();
                throw e;
            }
            template = context.createProducerTemplate();
        }

        Application(String url) {
            this(new DriverManagerDataSource(url));
        }

        String add(String id) {
            return template.requestBodyAndHeader(
                    "cache:totals", "{\"k\":1,\"amount\":1}", CacheConstants.REQUEST_ID, id, String.class);
        }

        String note(String port, int key, int length) {
            return template.requestBody(
                    "cache:notes:" + port, "{\"k\":" + key + ",\"note\":\"" + "x".repeat(length) + "\"}", String.class);
        }

        long total() {
            return Tally.values(template.requestBody("cache:totals", "{\"k\":1}", String.class))
                    .findFirst()
                    .orElseThrow();
        }

        @Override
        public void close() {
            context.stop();
        }
    }

    /** Runs tasks side by side, as each mostly waits. */
    private void all(List<? extends Callable<?>> tasks) throws Exception {
        List<Future<?>> running = new ArrayList<>();
        tasks.forEach(task -> running.add(threads.submit(task)));
        for (Future<?> task : running) {
            task.get(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        }
    }

    @Test
    void aFirstStartAndAStopBreakNoConnectionOfTheApplicationsPool() throws Exception {
        List<Connection> made = new CopyOnWriteArrayList<>();
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setDataSource(
                    new DriverManagerDataSource(Postgresql.newDatabase().url()) {
                        @Override
                        public Connection getConnection() throws SQLException {
                            Connection connection = super.getConnection();
                            made.add(connection);
                            return connection;
                        }
                    });
            try (Application application = new Application(pool)) {
                application.add("first");
            }
            assertThat(made)
                    .isNotEmpty()
                    .allSatisfy(connection -> assertThat(connection.isClosed()).isFalse());
        }
    }

    @Test
    void theApplicationsRolledBackTransactionsStayRolledBack() throws Exception {
        Postgresql database = Postgresql.newDatabase();
        DataSource plain = new DriverManagerDataSource(database.url());
        DataSource shared = new TransactionAwareDataSourceProxy(plain);
        JdbcTemplate orders = new JdbcTemplate(shared);
        orders.execute("CREATE TABLE orders (id INT)");
        TransactionTemplate transactions = new TransactionTemplate(new DataSourceTransactionManager(plain));

        try (Application application = transactions.execute(transaction -> {
            orders.update("INSERT INTO orders VALUES (0)");
            transaction.setRollbackOnly();
            return new Application(shared);
        })) {
            for (int order = 1; order <= 5; order++) {
                database.goAway(); // so that the cache must connect anew
                database.comeBack();
                int id = order;
                transactions.executeWithoutResult(transaction -> {
                    orders.update("INSERT INTO orders VALUES (?)", id);
                    await().pollInSameThread().ignoreExceptions().untilAsserted(() -> application.add("order-" + id));
                    transaction.setRollbackOnly();
                });
            }
        }

        assertThat(orders.queryForList("SELECT id FROM orders")).isEmpty();
        try (Application again = new Application(shared)) {
            assertThat(again.total()).isEqualTo(5);
        }
    }

    @Test
    void behindPgBouncerOurSettingsHoldInOurTransactionsAndNothingStaysInASession() throws Exception {
        Postgresql database = Postgresql.newDatabase();
        JdbcTemplate direct = new JdbcTemplate(new DriverManagerDataSource(database.url()));
        direct.execute("ALTER DATABASE " + database.name() + " SET synchronous_commit = off");
        direct.execute("ALTER DATABASE " + database.name() + " SET default_transaction_isolation = serializable");
        new Application(database.url()).close();
        direct.execute("""
                CREATE TABLE seen (settings TEXT);
                CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
                  $$ BEGIN INSERT INTO seen VALUES (%s); RETURN NULL; END $$;
                CREATE TRIGGER note AFTER INSERT OR UPDATE ON cacheport_shards EXECUTE FUNCTION note();
                CREATE TRIGGER note AFTER INSERT OR UPDATE ON cacheport_holders EXECUTE FUNCTION note();
                CREATE TRIGGER note AFTER INSERT ON cacheport_checkpoints EXECUTE FUNCTION note()""".formatted(SETTINGS));
        assertThat(sessionsOfThePool(database)).containsOnly("off serializable 0 0, 0 statements, 0 locks");

        for (int run = 1; run <= 2; run++) {
            try (Application application = new Application(database.pooledUrl())) {
                String prefix = run + "-";
                all(IntStream.range(0, 40)
                        .mapToObj(i -> (Callable<String>) () -> application.add(prefix + i))
                        .toList());
                application.note("replace", 1, 600_000);
                assertThat(application.total()).isEqualTo(run * 40L);
                assertThat(sessionsOfThePool(database)).containsOnly("off serializable 0 0, 0 statements, 0 locks");
            }
        }

        assertThat(direct.queryForList("SELECT DISTINCT settings FROM seen", String.class))
                .containsExactly("on read committed 5s 4s");
    }

    /** Returns what another client finds in each of the pooler's two connections. */
    private static List<String> sessionsOfThePool(Postgresql database) throws SQLException {
        DataSource pool = new DriverManagerDataSource(database.pooledUrl() + "&prepareThreshold=0");
        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            List<String> sessions = new ArrayList<>();
            for (Connection connection : List.of(first, second)) {
                connection.setAutoCommit(false);
                sessions.add(new JdbcTemplate(new SingleConnectionDataSource(connection, true))
                        .queryForObject("""
                                SELECT %s || ', ' || (SELECT COUNT(*) FROM pg_prepared_statements) || ' statements, '
                                  || (SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())
                                  || ' locks'""".formatted(SETTINGS), String.class));
            }
            first.rollback();
            second.rollback();
            return sessions;
        }
    }

    @Test
    void aSlowDeleteFailsNothingAndAWriterGivesUpOnALock() throws Exception {
        all(List.<Callable<?>>of(this::replaceWithASlowDelete, this::startWithASlowDelete, this::writeBehindALock));
    }

    /** Makes the next delete of a checkpoint take longer than a write waits. */
    private static void slowDownADelete(JdbcTemplate sql) {
        sql.execute("""
                CREATE SEQUENCE deletes;
                CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS
                  $$ BEGIN IF nextval('deletes') = 1 THEN PERFORM pg_sleep(6); END IF; RETURN NULL; END $$;
                CREATE TRIGGER slow AFTER DELETE ON cacheport_checkpoints EXECUTE FUNCTION slow()""");
    }

    private static void assertOnlyCurrentCheckpoints(JdbcTemplate sql) {
        assertThat(sql.queryForObject("SELECT is_called FROM deletes", Boolean.class))
                .isTrue();
        assertThat(sql.queryForList("""
                SELECT place FROM cacheport_checkpoints JOIN cacheport_shards USING (cache, shard)
                WHERE place <> checkpoint""")).isEmpty();
    }

    private Void replaceWithASlowDelete() throws Exception {
        String url = Postgresql.newDatabase().url();
        JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(url));
        try (Application application = new Application(url)) {
            slowDownADelete(sql);
            application.note("replace", 1, 10);
            application.add("after");
        }
        assertOnlyCurrentCheckpoints(sql);
        return null;
    }

    private Void startWithASlowDelete() throws Exception {
        String url = Postgresql.newDatabase().url();
        JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(url));
        new Application(url).close();
        sql.execute("""
                UPDATE cacheport_shards SET checkpoints_begun = 9 WHERE cache = 'totals';
                INSERT INTO cacheport_checkpoints SELECT 'totals', 0, 9, n, 'unfinished' FROM generate_series(0, 4500) n""");
        slowDownADelete(sql);
        new Application(url).close();
        assertOnlyCurrentCheckpoints(sql);
        return null;
    }

    private Void writeBehindALock() throws Exception {
        DataSource database =
                new DriverManagerDataSource(Postgresql.newDatabase().url());
        try (Application application = new Application(database)) {
            try (Connection other = database.getConnection()) {
                other.setAutoCommit(false);
                new JdbcTemplate(new SingleConnectionDataSource(other, true)).execute("LOCK cacheport_commits");
                failsInTime("behind a lock", 0, () -> application.add("locked"));
            }
            await().atMost(Rig.PATIENCE).ignoreExceptions().untilAsserted(() -> application.add("locked"));
            assertThat(application.total()).isOne();
        }
        return null;
    }

    private interface Fault {
        void strike(SilentLine line) throws Exception;
    }

    @Test
    void aSilentDatabaseFailsEachWriterInTimeEndsAStartAndAStopAndAllRecovers() throws Exception {
        all(List.<Callable<?>>of(
                () -> writeThrough("at connect", line -> {
                    line.fallSilent();
                    line.hangUp();
                }),
                () -> writeThrough("in a statement", line -> line.fallSilentAfter("INSERT INTO cacheport_commits")),
                () -> writeThrough("at commit", line -> line.fallSilentAfter("COMMIT")),
                () -> startThrough(SilentLine::fallSilent, "no connection for 10 seconds"),
                () -> startThrough(line -> line.fallSilentAfter("cacheport_format"), SILENCE),
                () -> startThrough(line -> line.fallSilentAfter("UPDATE cacheport_shards"), SILENCE),
                this::stopInSilence));
    }

    private Void writeThrough(String where, Fault fault) throws Exception {
        Postgresql database = Postgresql.newDatabase();
        try (SilentLine line = new SilentLine(database.url());
                Application application = new Application(line.url())) {
            application.add("before");
            fault.strike(line);

            List<Callable<?>> writers = new ArrayList<>();
            for (int i = 0; i < 8; i++) {
                int writer = i;
                writers.add(() -> failsInTime(where, writer, () -> application.add("writer-" + writer)));
                writers.add(() -> failsInTime(where, writer + 2, () -> application.note("put", writer, 300_000)));
            }
            all(writers);
            assertThat(application.total()).as("a lookup").isPositive();

            line.recover();
            for (int i = 0; i < 8; i++) {
                String id = "writer-" + i;
                await().atMost(Rig.PATIENCE).ignoreExceptions().untilAsserted(() -> application.add(id));
            }
        }
        try (Application again = new Application(database.url())) {
            assertThat(again.total()).as(where).isEqualTo(9);
        }
        return null;
    }

    /** Writers come one after another, so that each finds others waiting. */
    private static Void failsInTime(String where, int place, Runnable write) {
        Rig.letPass(Duration.ofMillis(1 + 400L * place));
        long start = System.nanoTime();
        assertThatThrownBy(write::run).as(where).hasStackTraceContaining(SILENCE);
        Rig.report("a write, silent " + where, Duration.ofNanos(System.nanoTime() - start), Duration.ofSeconds(6));
        return null;
    }

    private Void startThrough(Fault fault, String reason) throws Exception {
        try (SilentLine line = new SilentLine(Postgresql.newDatabase().url())) {
            fault.strike(line);
            assertThatThrownBy(() -> new Application(line.url())).hasStackTraceContaining(reason);
        }
        return null;
    }

    private Void stopInSilence() throws Exception {
        try (SilentLine line = new SilentLine(Postgresql.newDatabase().url())) {
            Application application = new Application(line.url());
            for (int key = 0; key < 30; key++) {
                application.note("put", key, 1);
            }
            line.fallSilent();
            long start = System.nanoTime();
            application.close();
            assertThat(application.context.isStopped()).isTrue();
            Rig.report("a stop", Duration.ofNanos(System.nanoTime() - start), Duration.ofSeconds(7));
        }
        return null;
    }
}
