package io.cacheport.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.time.Clock;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.TransactionStatus;

class ConnectorTest {
    private static final Duration LONG = Duration.ofMinutes(1);

    private final DataSource database = new DriverManagerDataSource("jdbc:h2:mem:connector;DB_CLOSE_DELAY=-1");

    @Test
    void aConnectionIsNotThatOfTheCallersTransaction() throws SQLException {
        JdbcTemplate application = new JdbcTemplate(database);
        application.execute("CREATE TABLE orders (id INT)");
        DataSourceTransactionManager transactions = new DataSourceTransactionManager(database);

        TransactionStatus transaction = transactions.getTransaction(null);
        application.update("INSERT INTO orders VALUES (1)");
        try (Connection ours = new Connector(LONG, LONG, Clock.SYSTEM)
                .borrow(new TransactionAwareDataSourceProxy(database))
                .connection()) {
            ours.setAutoCommit(false);
            ours.commit();
        }
        transactions.rollback(transaction);

        assertThat(application.queryForList("SELECT id FROM orders")).isEmpty();
    }

    @Test
    void attemptsThatHangAreGivenUpAndFewAndTheirLateConnectionsAreClosed() {
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        List<Connection> late = new CopyOnWriteArrayList<>();
        DataSource silent = new DelegatingDataSource(database) {
            @Override
            public Connection getConnection() throws SQLException {
                answer.join();
                Thread.interrupted();
                Connection connection = super.getConnection();
                late.add(connection);
                return connection;
            }
        };
        Connector connector = new Connector(Duration.ofMillis(10), LONG, Clock.SYSTEM);

        for (int attempt = 0; attempt < 40; attempt++) {
            assertThatThrownBy(() -> connector.borrow(silent)).isInstanceOf(SQLTimeoutException.class);
        }
        answer.complete(true);

        await().untilAsserted(() -> assertThat(late)
                .hasSize(16)
                .allSatisfy(connection -> assertThat(connection.isClosed()).isTrue()));
        await().ignoreExceptions()
                .untilAsserted(() -> connector.borrow(database).close());
    }
}
