package io.cacheport.camel.identity;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.component.sql.DefaultSqlEndpoint;
import org.apache.camel.component.sql.DefaultSqlPrepareStatementStrategy;
import org.apache.camel.component.sql.DefaultSqlProcessingStrategy;
import org.apache.camel.component.sql.SqlEndpoint;
import org.apache.camel.component.sql.SqlPrepareStatementStrategy;
import org.apache.camel.component.sql.SqlProcessingStrategy;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Recognises the rows of camel-sql's consumer. A row is done when nothing is left that could bring it back: once {@code
 * onConsume} has run; without that, once {@code onConsumeBatchComplete} has; without either, once its route has succeeded.
 * Those statements run after the exchange's completions, so each endpoint gets a processing strategy that watches them.
 *
 * <p>camel-sql is optional, so this class is loaded only once there is such an endpoint.
 */
public final class SqlDeliveries implements DeliveryResolver {
    /** The one resolver, as all that it knows is kept by the endpoints. */
    private static final DeliveryResolver RESOLVER = new SqlDeliveries();

    private SqlDeliveries() {}

    /**
     * Has the statements of an endpoint's consumers watched, and returns the resolver of its rows. The application's own
     * strategy still runs the statements.
     */
    public static DeliveryResolver install(Endpoint endpoint, BooleanSupplier hasCaches) {
        SqlEndpoint sql = (SqlEndpoint) endpoint;
        if (!(sql.getProcessingStrategy() instanceof Watch)) {
            sql.setProcessingStrategy(new Watch(sql.getProcessingStrategy(), hasCaches));
        }
        return RESOLVER;
    }

    @Override
    public @Nullable Delivery of(Exchange exchange) {
        return exchange.getFromEndpoint() instanceof SqlEndpoint endpoint
                        && endpoint.getProcessingStrategy() instanceof Watch watch
                        && DeliveryResolver.isInRouteOfItsConsumer(exchange)
                        && watch.hasCaches.getAsBoolean()
                ? watch.deliveryOf(endpoint, exchange)
                : null;
    }

    private static final class Watch implements SqlProcessingStrategy {
        private final @Nullable SqlProcessingStrategy given;
        private final BooleanSupplier hasCaches;
        private final Map<String, PolledRows> byRoute = new ConcurrentHashMap<>();

        /** A poll stays on one thread, and nothing else tells {@link #commitBatchComplete} whose it is. */
        @SuppressWarnings("ThreadLocalUsage") // a route may poll another endpoint on its thread
        private final ThreadLocal<@Nullable PolledRows> polling = new ThreadLocal<>();

        Watch(@Nullable SqlProcessingStrategy given, BooleanSupplier hasCaches) {
            this.given = given;
            this.hasCaches = hasCaches;
        }

        Delivery deliveryOf(SqlEndpoint endpoint, Exchange exchange) {
            PolledRows rows = byRoute.computeIfAbsent(exchange.getFromRouteId(), route -> new PolledRows());
            polling.set(rows);
            if (exchange.getProperty(ExchangePropertyKey.BATCH_INDEX) instanceof Integer index && index == 0) {
                rows.beginPoll();
            }
            String header = endpoint.getOutputHeader();
            String values = RowValues.digestOf(
                    header == null
                            ? exchange.getIn().getBody()
                            : exchange.getIn().getHeader(header));
            if (values == null) {
                rows.passOver();
                return Delivery.UNKNOWN;
            }
            PolledRows.Row row = rows.take("sql:" + endpoint.getQuery() + "\n" + values);
            exchange.getExchangeExtension().addOnCompletion(new SynchronizationAdapter() {
                @Override
                public void onComplete(Exchange ended) {
                    rows.succeeded(row);
                    if (endpoint.getOnConsume() == null && endpoint.getOnConsumeBatchComplete() == null) {
                        rows.consumeLatest().run();
                    }
                }

                /** The consumer does not wait for {@code seda} either. */
                @Override
                public boolean allowHandover() {
                    return false;
                }
            });
            return row.delivery();
        }

        @Override
        public int commit(DefaultSqlEndpoint endpoint, Exchange exchange, Object data, JdbcTemplate jdbc, String query)
                throws Exception {
            int count = usual(endpoint).commit(endpoint, exchange, data, jdbc, query);
            int expected = endpoint.getExpectedUpdateCount();
            PolledRows rows = polling.get();
            if (rows != null && !exchange.isFailed() && (expected < 0 || count == expected)) {
                afterTransaction(rows.consumeLatest());
            }
            return count;
        }

        @Override
        public int commitBatchComplete(DefaultSqlEndpoint endpoint, JdbcTemplate jdbc, String query) throws Exception {
            int count = usual(endpoint).commitBatchComplete(endpoint, jdbc, query);
            PolledRows rows = polling.get();
            if (rows != null && endpoint.getOnConsume() == null) {
                afterTransaction(rows.consumeAll());
            }
            return count;
        }

        /** Returns the strategy that camel-sql would use. */
        private SqlProcessingStrategy usual(DefaultSqlEndpoint endpoint) {
            SqlPrepareStatementStrategy preparing = endpoint.getPrepareStatementStrategy();
            return given != null
                    ? given
                    : new DefaultSqlProcessingStrategy(
                            preparing != null
                                    ? preparing
                                    : new DefaultSqlPrepareStatementStrategy(endpoint.getSeparator()));
        }

        /** A poll strategy may have put the whole poll in a transaction, whose rollback brings the rows back. */
        private static void afterTransaction(Runnable release) {
            if (!TransactionSynchronizationManager.isActualTransactionActive()) {
                release.run();
                return;
            }
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    release.run();
                }
            });
        }
    }
}
