package io.cacheport.simulation;

import io.cacheport.persist.Database;
import io.cacheport.persist.DatabaseException;
import io.cacheport.persist.ServerRows;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.roster.DatabaseDecider;
import io.cacheport.store.roster.Decider;
import io.cacheport.store.roster.MajorityDecider;
import io.cacheport.store.roster.RosterStorage;
import io.cacheport.store.roster.Rosters;
import io.cacheport.time.Clock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** The servers of one run, with their cluster, their network and their database. */
final class World implements AutoCloseable {
    /** The most servers that a cluster grows to. */
    static final int ADDRESSES = 6;

    final Scheduler scheduler;
    final Trace trace;

    /** Where the senders and the faults run. It never fails. */
    final Machine outside;

    final Joining joining;

    /** How many servers there are at first. */
    final int size;

    final boolean isPersistent;
    final List<Sheet> sheets;
    final SimulatedCluster cluster;
    final SimulatedDatabase database;
    final List<Check> checks = new ArrayList<>();

    private final Map<String, Copies> copies = new TreeMap<>();
    private final List<Server> servers = new ArrayList<>();
    private final Map<Integer, Disk> disks = new TreeMap<>();

    private static final class Disk implements RosterStorage {
        private Rosters saved;

        @Override
        public Rosters load() {
            return saved;
        }

        @Override
        public void save(Rosters rosters) {
            saved = rosters;
        }
    }

    /** What the servers of a world keep. */
    enum Subject {
        /** Two tables of one shard. */
        TABLES,
        /** A persistent document cache. */
        DOCUMENTS,
        /** A table of several shards. */
        TRANSFERS,
        /** The same, under one sheet after another. */
        CHANGES;

        boolean hasLedger() {
            return this == TRANSFERS || this == CHANGES;
        }
    }

    World(long seed, Joining joining, Subject subject) throws SQLException {
        this.joining = joining;
        boolean isForDocuments = subject == Subject.DOCUMENTS;
        scheduler = new Scheduler(seed);
        outside = scheduler.boot("outside");
        size = switch (joining) {
            case FIXED -> seed % 3 == 0 ? 5 : 3;
            case RESIZED -> 3;
            case DATABASE -> 2;
        };
        isPersistent = isForDocuments || seed % 2 == 0;
        sheets = subject != Subject.TABLES
                ? List.of()
                : List.of(totals("plain", Sheet.Scope.CLUSTER), totals("replicated", Sheet.Scope.REPLICATED));
        database = new SimulatedDatabase(scheduler, ADDRESSES);
        trace = new Trace(scheduler);
        cluster = new SimulatedCluster(
                scheduler,
                trace,
                joining,
                isForDocuments
                        ? DocumentsStayWhole.SHARDS
                        : subject.hasLedger()
                                ? TransfersStayWhole.SHARD_NAMES
                                : sheets.stream().map(Copies::shardOf).toList());
        if (subject.hasLedger()) {
            Sheet ledger = TransfersStayWhole.sheet(false, false);
            cluster.shards.forEach(shard -> copies.put(shard, new Copies(cluster, ledger, shard)));
        }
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

    boolean usesDatabase() {
        return isPersistent || joining == Joining.DATABASE;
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

    /** Starts a server, as soon as it could not be taken for the first of a new cluster. */
    void start(int address) {
        cluster.inService.add(address);
        if (joining != Joining.DATABASE) {
            startNow(address);
            return;
        }
        scheduler.start(outside, () -> {
            scheduler.await(() -> database.lossFaults == 0
                    && IntStream.of(database.outages).sum() == 0
                    && (isPersistent || servers.stream().allMatch(server -> server.member.machine.isAwake())));
            startNow(address);
        });
    }

    /**
     * Whether servers may lose the database, or freeze with tables in memory. As the manual says, a newcomer that reaches no
     * other server then takes them for dead.
     */
    boolean maySilenceServers() {
        return joining != Joining.DATABASE || servers.stream().allMatch(server -> server.member.hasServed);
    }

    private Decider deciderOf(Member member) {
        Clock clock = member.host.clock();
        while (joining == Joining.DATABASE) {
            try {
                DatabaseDecider decider = new DatabaseDecider(
                        member.peer, new ServerRows(new Database(database.sourceFor(member.address), clock)), clock);
                decider.announce();
                return decider;
            } catch (DatabaseException e) {
                scheduler.sleep(Duration.ofSeconds(1));
            }
        }
        return new MajorityDecider(
                member.peer.seat(),
                member.address < size ? size : ADDRESSES, // the first servers are never told of the later ones
                member.registry,
                disks.computeIfAbsent(member.address, unused -> new Disk()),
                Member.HEARTBEAT,
                clock);
    }

    /** Has any other server retire one, and tries again until that has worked, or it is running. */
    void retire(Server retired) {
        scheduler.after(scheduler.between(1000, 7000), outside, () -> {
            List<Server> others = servers.stream()
                    .filter(server -> server.member.address != retired.member.address && server.member.decider != null)
                    .toList();
            if (others.isEmpty()) {
                return;
            }
            Member asked = scheduler.anyOf(others).member;
            scheduler.start(asked.machine, () -> {
                if (!Server.succeeds(() -> trace.add(asked.id + " finds " + retired.member.id + " "
                        + asked.decider.retire(asked.side(), retired.member.peer.id())))) {
                    retire(retired);
                }
            });
        });
    }

    /** Starts a server, whatever faults are under way. */
    void startNow(int address) {
        Server server = new Server(scheduler, cluster.network, cluster.start(address), database.sourceFor(address));
        servers.add(server);
        trace.add(server.member.id + " starts");
        if (joining != Joining.DATABASE) {
            server.member.decideBy(deciderOf(server.member));
        }
        scheduler.start(server.member.machine, () -> {
            if (joining == Joining.DATABASE) {
                server.member.decideBy(deciderOf(server.member));
                cluster.joinAny(server.member);
            }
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
