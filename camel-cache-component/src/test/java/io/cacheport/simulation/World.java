package io.cacheport.simulation;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** The servers of one run, with their cluster, their network and their database. */
final class World implements AutoCloseable {
    final Scheduler scheduler;
    final Trace trace;

    /** Where the senders and the faults run. It never fails. */
    final Machine outside;

    final int size;
    final boolean isPersistent;
    final List<Sheet> sheets;
    final SimulatedCluster cluster;
    final SimulatedDatabase database;
    final List<Check> checks = new ArrayList<>();

    private final Map<String, Copies> copies = new TreeMap<>();
    private final List<Server> servers = new ArrayList<>();

    /** Makes a world with two tables, or else with only the shards of a persistent document cache. */
    World(long seed, boolean isForDocuments) throws SQLException {
        scheduler = new Scheduler(seed);
        outside = scheduler.boot("outside");
        size = seed % 3 == 0 ? 5 : 3;
        isPersistent = isForDocuments || seed % 2 == 0;
        sheets = isForDocuments
                ? List.of()
                : List.of(totals("plain", Sheet.Scope.CLUSTER), totals("replicated", Sheet.Scope.REPLICATED));
        database = new SimulatedDatabase(scheduler, size);
        trace = new Trace(scheduler);
        cluster = new SimulatedCluster(
                scheduler,
                trace,
                size,
                isForDocuments
                        ? DocumentsStayWhole.SHARDS
                        : sheets.stream().map(Copies::shardOf).toList());
        sheets.forEach(sheet -> copies.put(sheet.name(), new Copies(cluster, sheet)));
        scheduler.afterEachEvent(() -> {
            copies.values().forEach(Copies::refresh);
            checks.forEach(Check::afterEvent);
        });
    }

    private Sheet totals(String name, Sheet.Scope scope) {
        SheetBuilder sheet = Sheet.named(name)
                .key("account", FieldType.STRING)
                .data("amount", FieldType.INT)
                .computed("total", FieldType.INT, "COALESCE(_cacheValue, 0) + amount")
                .scope(scope);
        return (isPersistent ? sheet.persist() : sheet).build();
    }

    Copies copiesOf(Sheet sheet) {
        return copies.get(sheet.name());
    }

    /** Returns the servers that are alive. */
    List<Server> servers() {
        return servers;
    }

    /** Returns a server that has opened a table, or null if none has. It may be paused or cut off. */
    Server anyServerWith(Sheet sheet) {
        List<Server> open =
                servers.stream().filter(server -> server.table(sheet) != null).toList();
        return open.isEmpty() ? null : scheduler.anyOf(open);
    }

    void start(int address) {
        Server server = new Server(scheduler, cluster.network, cluster.start(address), database.sourceFor(address));
        servers.add(server);
        trace.add(server.member.id + " starts");
        scheduler.start(server.member.machine, () -> {
            for (Sheet sheet : sheets) {
                server.open(sheet);
                checks.forEach(check -> check.onOpen(server, sheet));
            }
            checks.forEach(check -> check.onStart(server));
        });
    }

    void kill(Server server) {
        trace.add(server.member.id + " is killed");
        servers.remove(server);
        scheduler.kill(server.member.machine);
    }

    /**
     * Whether the product promises to lose nothing if a server dies now. Without a database it does so only for one at
     * a time: every member must know each shard's term, and its backup must have reached that term.
     */
    boolean survivesKill() {
        return isPersistent || (cluster.isWhole() && copies.values().stream().allMatch(Copies::isBackedUp));
    }

    /** Waits for what a healed cluster must do. */
    void eventually(String what, BooleanSupplier condition) {
        Check.that(scheduler.await(condition, Duration.ofMinutes(1)), "a minute has not been enough for %s", what);
    }

    @Override
    public void close() throws SQLException {
        try (database;
                trace) {
            scheduler.close();
        }
    }
}
