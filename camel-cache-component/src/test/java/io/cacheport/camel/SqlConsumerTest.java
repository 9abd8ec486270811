package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.Exchange;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** A row from camel-sql's consumer counts once, with no request id, until the consumer is done with it. */
class SqlConsumerTest {
    private static final String ALL = "sql:select * from payment order by id?initialDelay=0&delay=10&";
    private static final String AMOUNTS = "sql:select amount from payment order by id?initialDelay=0&delay=10&";
    private static final String DELETE = "onConsume=delete from payment where id = :#id";
    private static final String DELETE_ALL = "onConsumeBatchComplete=delete from payment";

    @AutoClose("dispose")
    private static final JdbcConnectionPool database = JdbcConnectionPool.create("jdbc:h2:mem:consumed", "", "");

    private static final JdbcTemplate sql = new JdbcTemplate(database);

    @AutoClose
    private static final Payments payments = new Payments();

    /** An {@code outputClass} with no getters. */
    public static final class Payment {
        private int id;
        private int amount;

        public void setId(int id) {
            this.id = id;
        }

        public void setAmount(int amount) {
            this.amount = amount;
        }
    }

    @BeforeAll
    static void bind() {
        payments.routes.context.getRegistry().bind("payments", database);
    }

    @BeforeEach
    void makeTable() {
        sql.execute("create table payment (id int, amount int, tries int default 0,"
                + " due timestamp default '2027-01-31 09:30:00', scan varbinary default X'01', note clob default 'n')");
    }

    @AfterEach
    void reset() throws Exception {
        payments.reset();
        sql.execute("drop all objects");
    }

    private static void insert(int id, int amount) {
        sql.update("insert into payment (id, amount) values (?, ?)", id, amount);
    }

    private static void awaitEmpty() {
        await().until(() -> sql.queryForObject("select count(*) from payment", Integer.class) == 0);
    }

    private static void asPayment(Exchange exchange) {
        Object row =
                exchange.getMessage().getHeader("row", exchange.getMessage().getBody());
        Map<?, ?> columns = row instanceof Payment bean
                ? Map.of("id", bean.id, "amount", bean.amount)
                : (Map<?, ?>) (row instanceof List<?> rows ? rows.get(0) : row);
        exchange.getMessage().setHeader("id", columns.get("id"));
        exchange.getMessage().setBody(Payments.of((Integer) columns.get("amount")));
    }

    private static void addRows(String uri) {
        payments.add(on -> on.from(uri)
                .process(SqlConsumerTest::asPayment)
                .to("cache:totals")
                .process(payments::mayFail));
    }

    @Test
    void oneFailureAfterTheCacheLeavesTenRowsCountedOnce() {
        for (int id = 0; id < 10; id++) {
            insert(id, 1);
        }
        payments.failNext(1);
        addRows(ALL + DELETE);

        awaitEmpty();
        assertThat(payments.ended()).isEqualTo(11);
        assertThat(payments.total()).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                DELETE,
                DELETE + "&outputHeader=row",
                DELETE + "&useIterator=false",
                DELETE + "&outputClass=io.cacheport.camel.SqlConsumerTest$Payment",
                DELETE + "&onConsumeFailed=update payment set amount = amount",
                DELETE_ALL + "&transacted=true"
            })
    void aFailedRowCountsOnceAndAnEqualRowAfterItHasGoneCountsAgain(String options) {
        addRows(ALL + options);
        for (int round = 1; round <= 2; round++) {
            payments.failNext(2);
            insert(1, 10);
            awaitEmpty();
            assertThat(payments.total()).isEqualTo(10 * round);
        }
    }

    @Test
    void objectsThatDifferAreNotTakenForEachOther() {
        insert(1, 1);
        payments.failNext(1);
        addRows(ALL + DELETE + "&onConsumeFailed=delete from payment&outputClass=" + Payment.class.getName());
        awaitEmpty();

        insert(2, 1);
        awaitEmpty();
        assertThat(payments.total()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "onConsume=delete from payment where id in (select id from ready)",
                "onConsumeBatchComplete=delete from payment where id in (select id from ready)"
            })
    void aRowThatCannotBeMarkedAsConsumedCountsOnce(String options) {
        insert(1, 10);
        addRows(ALL + options);
        payments.awaitEnded(3);

        sql.execute("create view ready as select 1 as id");
        awaitEmpty();
        assertThat(payments.total()).isEqualTo(10);
    }

    @Test
    void aRowThatTheStatementMissesAgainstExpectationCountsOnce() {
        insert(1, 10);
        addRows(ALL + "expectedUpdateCount=1&onConsume=delete from payment where id = 2");

        payments.awaitEnded(3);
        assertThat(payments.total()).isEqualTo(10);
    }

    @Test
    void withNoStatementARowIsNewOnceItsRouteHasSucceeded() throws Exception {
        insert(1, 1);
        payments.failNext(2);
        addRows(ALL + "repeatCount=5");

        payments.awaitEnded(5);
        assertThat(payments.total()).isEqualTo(3);
    }

    @Test
    void equalRowsInOneBatchEachCount() {
        sql.execute("insert into payment (id, amount) values (1, 1), (2, 1), (3, 1)");
        addRows(AMOUNTS + DELETE_ALL);

        awaitEmpty();
        assertThat(payments.total()).isEqualTo(3);
    }

    /** The bits say which of the first seven exchanges fail. */
    @ParameterizedTest
    @ValueSource(ints = {0, 0b1, 0b10, 0b11, 0b101, 0b10111, 0b1010111})
    void equalRowsEachCountOnceWhicheverOfThemFail(int failing) {
        sql.execute("insert into payment (id, amount) values (1, 1), (2, 1), (3, 1)");
        AtomicInteger exchanges = new AtomicInteger();
        payments.add(on -> on.from(AMOUNTS + "onConsume=delete from payment fetch first row only")
                .process(SqlConsumerTest::asPayment)
                .to("cache:totals")
                .process(exchange -> payments.failNext(failing >> exchanges.getAndIncrement() & 1))
                .process(payments::mayFail));

        awaitEmpty();
        assertThat(payments.total()).isEqualTo(3);
    }

    @Test
    void aRowWhoseValuesHaveChangedIsANewMessage() {
        insert(1, 1);
        payments.failNext(1);
        addRows(ALL + DELETE + "&onConsumeFailed=update payment set tries = 1");

        awaitEmpty();
        assertThat(payments.total()).isEqualTo(2);
    }

    @Test
    void aStreamOfRowsIsLeftForItsRouteToRead() {
        sql.execute("insert into payment (id, amount) values (1, 1), (2, 1), (3, 1)");
        payments.add(on -> on.from(ALL + "outputType=StreamList&repeatCount=1")
                .split(on.body())
                .streaming()
                .process(SqlConsumerTest::asPayment)
                .to("cache:totals"));

        payments.awaitEnded(1);
        assertThat(payments.total()).isEqualTo(3);
    }
}
