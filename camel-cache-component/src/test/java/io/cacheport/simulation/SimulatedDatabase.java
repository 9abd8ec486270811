package io.cacheport.simulation;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;

/**
 * The servers' database: a real SQLite in memory, behind connections that are slow, fail, and lose the answers to
 * commits. Time passes before and after a transaction, and never within one, so all can share one real connection.
 */
final class SimulatedDatabase implements AutoCloseable {
    private static final double JULIAN_DAY_OF_1970 = 2440587.5;

    /** How many faults are keeping the server at each address from it. */
    final int[] outages;

    /** How many faults are making it slow, and lose answers. */
    int lossFaults;

    private final Scheduler scheduler;
    private final Connection sqlite;
    private final Map<String, PreparedStatement> statements = new HashMap<>();

    SimulatedDatabase(Scheduler scheduler, int servers) throws SQLException {
        this.scheduler = scheduler;
        this.outages = new int[servers];
        this.sqlite = DriverManager.getConnection("jdbc:sqlite::memory:");
        sqlite.setAutoCommit(false);
        org.sqlite.Function.create(sqlite, "julianday", new org.sqlite.Function() {
            @Override
            protected void xFunc() throws SQLException {
                result(JULIAN_DAY_OF_1970 + (SimulatedClock.START_MILLIS + scheduler.now() / 1e6) / 86_400_000);
            }
        });
    }

    DataSource sourceFor(int address) {
        return proxy(DataSource.class, (source, method, arguments) -> proxy(Connection.class, new Session(address)));
    }

    /** Returns how many rows a table has, and takes no time. */
    int count(String table) {
        try (Statement statement = sqlite.createStatement();
                ResultSet row = statement.executeQuery("SELECT COUNT(*) FROM " + table)) {
            row.next();
            return row.getInt(1);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private final class Session implements InvocationHandler {
        private final int address;
        private boolean isSetUp;
        private boolean isInTransaction;

        Session(int address) {
            this.address = address;
        }

        @Override
        public Object invoke(Object connection, Method method, Object[] arguments) throws SQLException {
            switch (method.getName()) {
                case "getMetaData" -> {
                    return sqlite.getMetaData();
                }
                case "createStatement" -> {
                    if (!isSetUp) {
                        return proxy(Statement.class, (statement, pragma, text) -> false);
                    }
                    begin();
                    return sqlite.createStatement();
                }
                case "prepareStatement" -> {
                    return prepare((String) arguments[0]);
                }
                case "getAutoCommit" -> {
                    return !isSetUp;
                }
                case "setAutoCommit" -> isSetUp = !(boolean) arguments[0];
                case "commit" -> commit();
                case "rollback" -> rollBack();
                case "getNetworkTimeout" -> {
                    return 0;
                }
                case "setNetworkTimeout", "abort", "close" -> {}
                default -> throw new AssertionError("The simulated database lacks " + method);
            }
            return null;
        }

        private PreparedStatement prepare(String sql) {
            return proxy(PreparedStatement.class, (statement, method, arguments) -> {
                begin();
                if (!statements.containsKey(sql)) {
                    statements.put(sql, sqlite.prepareStatement(sql));
                }
                try {
                    return method.invoke(statements.get(sql), arguments);
                } catch (InvocationTargetException e) {
                    statements.remove(sql).close();
                    throw e.getCause();
                }
            });
        }

        private void begin() throws SQLException {
            if (!isInTransaction) {
                travel();
                isInTransaction = true;
            }
        }

        private void commit() throws SQLException {
            isInTransaction = false;
            sqlite.commit();
            travel();
        }

        private void rollBack() throws SQLException {
            if (isInTransaction) {
                isInTransaction = false;
                sqlite.rollback();
            }
        }

        private void travel() throws SQLException {
            boolean isSlow = scheduler.oneIn(lossFaults > 0 ? 5 : 200);
            scheduler.sleep(isSlow || outages[address] > 0 ? scheduler.between(20, 800) : scheduler.between(0.1, 2));
            if (outages[address] > 0 || (lossFaults > 0 && scheduler.oneIn(8))) {
                throw new SQLException("the simulated connection is lost");
            }
        }
    }

    @Override
    public void close() throws SQLException {
        sqlite.close();
    }
}
