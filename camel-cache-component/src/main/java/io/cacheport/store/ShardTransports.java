package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import io.cacheport.persist.ShardRows;
import io.cacheport.shard.Call;
import io.cacheport.shard.CopyCommand;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.TermCommand;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.change.Attachments;
import io.cacheport.store.journal.DatabaseRecovery;
import io.cacheport.store.journal.Journal;
import io.cacheport.store.journal.Persistence;
import io.cacheport.store.sharding.HeldKeysWait;
import io.cacheport.store.sharding.TransactionRecovery;
import java.util.List;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This server's ways to the shards of one table. Each is opened when it is first asked for, and lasts through every change
 * of sheet: it gains or loses its journal and its replica as the sheet in force calls for.
 */
public final class ShardTransports {
    /** Where a table's shards are. */
    enum Home {
        /** In this server alone. */
        LOCAL,
        /** In this server alone, as copies of the stored shards. Nothing that is done with them is stored. */
        REHEARSAL,
        /** In the cluster. */
        CLUSTER,
        /** In the cluster, and given up as soon as their copies are out of reach. */
        DISPOSABLE
    }

    private final TransportFactory factory;
    private final String name;
    private final Home home;
    private final ConcurrentNavigableMap<Integer, Link> links = new ConcurrentSkipListMap<>();
    private final AtomicInteger kept = new AtomicInteger();
    private final TransactionRecovery recovery;

    /** Held while a link is opened or rebuilt, which may read the database. */
    private final ReentrantLock lock = new ReentrantLock();

    private volatile Sheet sheet;

    private volatile @Nullable Attachments attachments;
    private volatile boolean isTryingDatabase;

    private volatile boolean closed;

    /** {@code sheet} is that of the shards that have to be made, until one says otherwise. */
    ShardTransports(TransportFactory factory, Sheet sheet, String name, Home home) {
        this.factory = factory;
        this.name = name;
        this.home = home;
        this.recovery = new TransactionRecovery(
                sheet.name(), (shard, command) -> of(shard).send(new Call(command)));
        // A running table may be persistent while this server's sheet is not, or the other way round.
        this.sheet = home == Home.CLUSTER ? runningSheetOr(factory.cluster(), name, sheet) : sheet;
    }

    private static Sheet runningSheetOr(Deployment.Clustered cluster, String name, Sheet own) {
        String first = TransportFactory.keyOf(name, 0);
        Response response =
                cluster.retries().call(() -> cluster.link().ownerOf(first).run(new Call(new TermCommand.Peek())));
        return response instanceof Response.Described running ? running.sheet() : own;
    }

    /** Returns the latest sheet that is known to be in force. */
    public Sheet sheet() {
        return sheet;
    }

    /** Returns what the entries name outside the table, if anything. */
    public @Nullable Attachments attachments() {
        return attachments;
    }

    void attach(Attachments named) {
        attachments = named;
    }

    /** Whether the shards are in this server alone. */
    public boolean isLocal() {
        return home == Home.LOCAL || home == Home.REHEARSAL;
    }

    /** Returns the way to a shard, and makes the shard if there is none. */
    public Transport of(int shard) {
        Link link;
        while ((link = links.get(shard)) == null) {
            locked(() -> {
                if (!links.containsKey(shard)) {
                    links.put(shard, new Link(shard));
                }
            });
        }
        return link;
    }

    /** Keeps {@link #closeSpares} from closing the ways to the first so many shards, as some client may use them. */
    public void keep(int shards) {
        kept.accumulateAndGet(shards, Math::max);
    }

    /** Closes the ways to the further shards that a change of sheet has opened, if that change was not made. */
    public void closeSpares() {
        locked(() -> List.copyOf(links.tailMap(kept.get()).keySet())
                .forEach(shard -> requireNonNull(links.remove(shard)).close()));
    }

    /** Adds or removes the journals and replicas, as the sheet that a shard has in force calls for. */
    public void suit(Sheet inForce) {
        sheet = inForce;
        keep(inForce.shards());
        if (!links.values().stream().allMatch(link -> link.suits(false))) {
            locked(() -> links.values().forEach(link -> link.suit(isTryingDatabase)));
        }
    }

    /**
     * Checks that this server could keep a table as a sheet says.
     *
     * @throws SheetException if not
     */
    public void checkSuits(Sheet next) {
        if (isStored(next)
                && !isStored(sheet)
                && DatabaseRecovery.hasPersistentTable(factory.persistence(next), next)) {
            throw new SheetException(List.of(next
                    + ": the database still has this cache from when it was last persistent, and the running table"
                    + " would overwrite that; to take up what is stored, stop every server and start with this sheet"));
        }
    }

    /**
     * Checks that the other servers' routes would work with a sheet. No route uses a table of our own, such as the heads.
     *
     * @throws SheetException if not
     */
    public void checkSuitsOtherServers(Sheet next) {
        if (home == Home.CLUSTER && name.equals(next.name())) {
            factory.askOtherServers(next);
        }
    }

    /**
     * Stores the shards of a table that is to become persistent, in place of any rows of its name. A stored table counts
     * only once its stored sheet says {@code persist}, so a kill on the way leaves nothing that a restart would take up.
     */
    public void beginTrialOfDatabase(int shards, Runnable afterEach) {
        for (int shard = 0; shard < shards && !isStored(sheet) && sheet.kind() == Sheet.Kind.TABLE; shard++) {
            Link link = (Link) of(shard);
            locked(() -> {
                isTryingDatabase = true;
                link.beginStoring();
            });
            afterEach.run();
        }
    }

    /** Leaves it to the sheet in force again whether the shards are stored. */
    public void endTrialOfDatabase() {
        locked(() -> isTryingDatabase = false);
    }

    /** What a document cache has in the database goes by the sheet of its heads. */
    private static boolean isStored(Sheet sheet) {
        return sheet.isPersistent() && sheet.kind() == Sheet.Kind.TABLE;
    }

    void close() {
        locked(() -> {
            closed = true;
            links.values().forEach(Link::close);
        });
    }

    private void locked(Runnable work) {
        factory.clock().beforeBlocking(() -> !lock.isLocked() || lock.isHeldByCurrentThread());
        lock.lock();
        try {
            work.run();
        } finally {
            lock.unlock();
        }
    }

    /** The way to one shard. */
    private final class Link implements ForwardingTransport {
        private final int number;
        private final String key;
        private @Nullable Shard local;
        private volatile boolean hasJournal;
        private volatile boolean hasReplica;
        private volatile Transport way;

        Link(int number) {
            if (closed) {
                throw new StoreException(StoreException.Kind.UNAVAILABLE, sheet + " has been stopped");
            }
            this.number = number;
            this.key = TransportFactory.keyOf(name, number);
            if (home == Home.REHEARSAL) {
                local = DatabaseRecovery.copyOf(factory.persistence(sheet), sheet, number);
            }
            this.way = open(isStored(sheet), false);
        }

        boolean suits(boolean keepsJournal) {
            return hasJournal == (isStored(sheet) || (keepsJournal && hasJournal)) && hasReplica == wantsReplica();
        }

        private boolean wantsReplica() {
            return !isLocal() && sheet.scope() == Sheet.Scope.REPLICATED;
        }

        void suit(boolean keepsJournal) {
            if (!suits(keepsJournal)) {
                replaceWith(open(isStored(sheet) || (keepsJournal && hasJournal), false));
            }
        }

        void beginStoring() {
            replaceWith(open(true, true));
        }

        private void replaceWith(Transport next) {
            Transport before = way;
            way = next;
            before.close();
        }

        private Transport open(boolean withJournal, boolean isNewToDatabase) {
            Transport next = withJournal && home != Home.REHEARSAL ? journal(isNewToDatabase) : owner(null);
            next = new HeldKeysWait(next, number, recovery, factory.clock());
            boolean withReplica = wantsReplica();
            if (!isLocal()) {
                next = new NumberedCalls(next);
            }
            if (withReplica) {
                next = new Replica(
                        next, sheet.name(), factory.environment().budget(), factory.clock(), factory.tasks());
            }
            hasJournal = withJournal;
            hasReplica = withReplica;
            return next;
        }

        private Journal.Owner owner(@Nullable Function<Position, DatabaseRecovery> database) {
            if (!isLocal()) {
                Deployment.Clustered cluster = factory.cluster();
                return new ClusterTransport(
                        cluster.link(), cluster.retries(), () -> sheet, key, database, home == Home.DISPOSABLE);
            }
            Shard shard = database != null
                    ? LocalTransport.resume(local, database, factory.environment())
                    : local != null ? local : new Shard(sheet);
            local = shard;
            return new LocalTransport(shard, factory.environment(), factory.deployment());
        }

        private Journal journal(boolean isNewToDatabase) {
            Persistence persistence = factory.persistence(sheet);
            ShardRows rows = persistence.shard(sheet.name(), number);
            if (isNewToDatabase) {
                DatabaseRecovery.adopt(rows, sheet, history());
            }
            Journal.Owner owner = owner(held -> new DatabaseRecovery(persistence, rows, sheet, held));
            try {
                if (isNewToDatabase && !isLocal()) {
                    owner.beginTerm();
                }
                return new Journal(owner, persistence, rows, sheet, !isLocal(), factory.upkeep());
            } catch (RuntimeException e) {
                owner.close();
                throw e;
            }
        }

        private long history() {
            if (isLocal()) {
                return requireNonNull(local).beginHistory(factory.clock().millis());
            }
            return ((Response.Reached) way.send(new Call(new CopyCommand.ReadPosition())))
                    .position()
                    .history();
        }

        @Override
        public Response send(Call call) {
            return way.send(call);
        }

        @Override
        public Supplier<Response> enlist(Call call, CallBatch batch) {
            return way.enlist(call, batch);
        }

        @Override
        public Transport delegate() {
            return way;
        }
    }
}
