package io.cacheport.persist;

import io.cacheport.shard.TermRecord;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tables of servers that join through their database. The first such server makes them. They hold no entries, so an
 * earlier release may pass them over. Every method throws {@link DatabaseException} if it fails.
 *
 * <ul>
 *   <li>{@code cacheport_cluster} has one row, with the cluster's random name. Every transaction here locks it first.
 *   <li>{@code cacheport_servers} has a {@link ServerRow} for each server.
 *   <li>{@code cacheport_terms} has the greatest term that was promised for each shard, and the latest that has begun.
 * </ul>
 */
public final class ServerRows {
    private static final String TABLES = """
      CREATE TABLE IF NOT EXISTS cacheport_cluster (one INTEGER NOT NULL PRIMARY KEY, name VARCHAR NOT NULL);
      CREATE TABLE IF NOT EXISTS cacheport_servers (
        seat VARCHAR NOT NULL PRIMARY KEY, id VARCHAR NOT NULL, address VARCHAR NOT NULL, beat BIGINT NOT NULL,
        seated BOOLEAN NOT NULL, leased BOOLEAN NOT NULL, served BOOLEAN NOT NULL, seen BIGINT NOT NULL);
      CREATE TABLE IF NOT EXISTS cacheport_terms (
        shard VARCHAR NOT NULL PRIMARY KEY, promised BIGINT NOT NULL,
        history BIGINT NOT NULL, term BIGINT NOT NULL, losses BIGINT NOT NULL, members INTEGER NOT NULL)""";

    /** A change to the rows of the servers. */
    public interface Change {
        /** Changes the rows, which are given by seat, and returns whether all terms are to be forgotten. */
        boolean applyTo(Map<String, ServerRow> rows);
    }

    /** The rows by seat, before and after a change. */
    public record Outcome(Map<String, ServerRow> before, Map<String, ServerRow> after) {}

    /** What had been promised and had begun for a shard before an inquiry, and the servers at that moment. */
    public record Testimony(long promised, TermRecord known, Collection<ServerRow> servers) {}

    private final Database database;
    private final String clusterName;

    /** Makes the tables unless they are there. */
    public ServerRows(Database database) {
        this.database = database;
        this.clusterName = database.readOrCreate(ServerRows::name, this::create);
    }

    private static Optional<String> name(Session session) throws SQLException {
        return session.first(row -> row.getString(1), "SELECT name FROM cacheport_cluster");
    }

    private String create(Session session) throws SQLException {
        database.dialect().lockSchema(session);
        for (String table : TABLES.split(";", -1)) {
            session.execute(table);
        }
        session.update(
                "INSERT INTO cacheport_cluster VALUES (1, ?) ON CONFLICT DO NOTHING", "cacheport-" + UUID.randomUUID());
        return name(session).orElseThrow();
    }

    /** Returns the cluster's name, which only those know who can read the database. */
    public String clusterName() {
        return clusterName;
    }

    /** Whether servers on several hosts can share the database. */
    public static boolean canBeShared(Database database) {
        return database.dialect().isRemote();
    }

    /** Makes a change, while no other server can. */
    public Outcome change(Change change) {
        return database.inTransaction(session -> {
            Map<String, ServerRow> before = lockAndRead(session);
            Map<String, ServerRow> after = new TreeMap<>(before);
            if (change.applyTo(after)) {
                session.update("DELETE FROM cacheport_terms");
            }
            for (String seat : before.keySet()) {
                if (!after.containsKey(seat)) {
                    session.update("DELETE FROM cacheport_servers WHERE seat = ?", seat);
                }
            }
            for (ServerRow row : after.values()) {
                if (!row.equals(before.get(row.seat()))) {
                    write(session, row);
                }
            }
            return new Outcome(before, after);
        });
    }

    private Map<String, ServerRow> lockAndRead(Session session) throws SQLException {
        if (session.update("UPDATE cacheport_cluster SET name = name WHERE name = ?", clusterName) == 0) {
            throw new SQLException("it is no longer the one that this server has joined through; restart the server");
        }
        Map<String, ServerRow> rows = new TreeMap<>();
        try (ResultSet row = session.query("SELECT seat, id, address, beat, seated, leased, served, "
                + database.dialect().millisNow + " - seen FROM cacheport_servers")) {
            while (row.next()) {
                rows.put(
                        row.getString(1),
                        new ServerRow(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getLong(4),
                                row.getBoolean(5),
                                row.getBoolean(6),
                                row.getBoolean(7),
                                Duration.ofMillis(row.getLong(8))));
            }
        }
        return rows;
    }

    private void write(Session session, ServerRow row) throws SQLException {
        session.update(
                "INSERT INTO cacheport_servers VALUES (?, ?, ?, ?, ?, ?, ?, " + database.dialect().millisNow
                        + " - ?) ON CONFLICT (seat) DO UPDATE SET beat = excluded.beat, seated = excluded.seated,"
                        + " leased = excluded.leased, served = excluded.served, seen = excluded.seen",
                row.seat(),
                row.id(),
                row.address(),
                row.beat(),
                row.isSeated(),
                row.isLeased(),
                row.hasServed(),
                row.quiet().toMillis());
    }

    /**
     * Promises a term and records one that has begun, as a member does. Returns null, with nothing changed, unless the rows
     * of the servers pass a test.
     */
    public @Nullable Testimony testify(
            Predicate<Map<String, ServerRow>> admits, String shard, long term, TermRecord begun) {
        return database.<Optional<Testimony>>inTransaction(session -> {
                    Map<String, ServerRow> servers = lockAndRead(session);
                    return admits.test(servers)
                            ? Optional.of(record(session, servers.values(), shard, term, begun))
                            : Optional.empty();
                })
                .orElse(null);
    }

    private static Testimony record(
            Session session, Collection<ServerRow> servers, String shard, long term, TermRecord begun)
            throws SQLException {
        Testimony before = session.first(
                        row -> new Testimony(
                                row.getLong(1),
                                new TermRecord(row.getLong(2), row.getLong(3), row.getLong(4), row.getInt(5)),
                                servers),
                        "SELECT promised, history, term, losses, members FROM cacheport_terms WHERE shard = ?",
                        shard)
                .orElse(new Testimony(0, TermRecord.NONE, servers));
        TermRecord latest = before.known.latest(begun);
        session.update(
                "INSERT INTO cacheport_terms VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (shard) DO UPDATE SET"
                        + " promised = excluded.promised, history = excluded.history, term = excluded.term,"
                        + " losses = excluded.losses, members = excluded.members",
                shard,
                Math.max(before.promised, Math.max(term, begun.term())),
                latest.history(),
                latest.term(),
                latest.losses(),
                latest.members());
        return before;
    }
}
