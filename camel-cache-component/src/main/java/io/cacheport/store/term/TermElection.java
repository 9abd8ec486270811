package io.cacheport.store.term;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.shard.Call;
import io.cacheport.shard.Command;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.TermCommand;
import io.cacheport.shard.TermRecord;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.ClusterLink;
import io.cacheport.store.RetryLater;
import io.cacheport.store.journal.DatabaseRecovery;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ensures that only a copy with every acknowledged write ever serves one shard. Hazelcast does not ensure that: it
 * promotes whatever backup it finds, begins a lost partition empty, and lets a member that is back serve before its
 * merge is done.
 *
 * <p>So a copy serves only within a term, and a term ends when its owner sees a member come or go, or has lost the right to serve for
 * a moment. The next caller then begins another:
 *
 * <ol>
 *   <li>Every member promises not to grant the new term to anyone else, and says what the shard's latest term was.
 *   <li>The owner's copy commits the new term, with its backup, unless it never reached that latest term.
 *   <li>Every member registers the new term.
 *   <li>The copy opens, if the cluster is still the same.
 * </ol>
 *
 * <p>Two sides that may serve share a member or a database, as their {@link io.cacheport.store.roster.Decider} ensures, so
 * the first step learns of every term in which a write was acknowledged. A copy that was left behind has an earlier term, and is refused; so is a blank copy.
 * The shard is then unavailable until a merge brings the right copy back, and the merge keeps the later term. It is
 * given up for lost only by a clear, or when every member is back and none is still merging.
 *
 * <p>Members keep all this in memory. If all who knew of a term have restarted or are out of reach, an older copy or a
 * new shard takes over, and the merge counts what it can't keep. A persistent shard relies on its database instead: see
 * {@link DatabaseRecovery}.
 */
public final class TermElection {
    private static final Logger LOG = LoggerFactory.getLogger(TermElection.class);

    private final ClusterLink cluster;
    private final Supplier<Sheet> sheet;
    private final String shard;
    private final Function<Call, Response> send;
    private final @Nullable Function<Position, DatabaseRecovery> database;
    private final Consumer<Shard> install;
    private final Lock oneAtATime = new ReentrantLock();

    /** The latest term that this server has begun. It counts in a poll, as a client may outlive every member. */
    @GuardedBy("oneAtATime")
    private TermRecord known = TermRecord.NONE;

    public TermElection(
            ClusterLink cluster,
            Supplier<Sheet> sheet,
            String shard,
            Function<Call, Response> send,
            @Nullable Function<Position, DatabaseRecovery> database,
            Consumer<Shard> install) {
        this.database = database;
        this.install = install;
        this.cluster = cluster;
        this.sheet = sheet;
        this.shard = shard;
        this.send = send;
    }

    /**
     * Tries to begin a term, and returns false if no copy that may serve is within reach.
     *
     * @param held the position of the owner's copy
     * @param mayGiveUp whether to give the shard up for lost, rather than wait for members that are away
     * @throws RetryLater if it should be tried again in a moment
     */
    public boolean beginTerm(Position held, boolean mayGiveUp) {
        if (!oneAtATime.tryLock()) {
            throw RetryLater.changingHands();
        }
        try {
            DatabaseRecovery recovery = database == null ? null : database.apply(held);
            long term = Math.max(Math.max(held.term(), known.term()), recovery == null ? 0 : recovery.term()) + 1;
            TermPoll poll = TermPoll.take(cluster, new TermRegistry.Inquiry(shard, term, TermRecord.NONE));
            if (poll.promised() >= term) {
                term = poll.promised() + 1;
                poll = TermPoll.take(cluster, new TermRegistry.Inquiry(shard, term, TermRecord.NONE));
            }
            if (poll.promised() >= term) {
                throw RetryLater.changingHands();
            }
            TermPoll all = poll.and(known);
            Response response = send.apply(new Call(claim(term, all, mayGiveUp, recovery)));
            if (response instanceof Response.Applied applied
                    && applied.commit().effect() instanceof Effect.Succession succession) {
                register(
                        TermRecord.latestOf(all.known()),
                        new TermRecord(
                                applied.commit().position().history(), term, succession.losses(), poll.present()));
                response = send.apply(new Call(new TermCommand.Open(term)));
            }
            if (recovery != null && response instanceof Response.Missing) {
                throw new RetryLater("a shard is being read from the database");
            }
            return !(response instanceof Response.Missing);
        } finally {
            oneAtATime.unlock();
        }
    }

    private Command claim(long term, TermPoll all, boolean mayGiveUp, @Nullable DatabaseRecovery recovery) {
        if (recovery == null) {
            return new TermCommand.Claim(
                    sheet.get(), term, all.members(), List.copyOf(all.known()), mayGiveUp || all.isWhole());
        }
        boolean startsAnew = TermRecord.latestOf(all.known()).history() == 0;
        return new TermCommand.Claim(
                sheet.get(), term, all.members(), List.of(), recovery.begin(term, startsAnew, install), false);
    }

    @GuardedBy("oneAtATime")
    private void register(TermRecord last, TermRecord begun) {
        if (begun.losses() > last.losses()) {
            LOG.error(
                    "Cache {} has lost a shard with the servers that held it, and goes on without what only they had",
                    sheet.get().name());
        }
        TermPoll.take(cluster, new TermRegistry.Inquiry(shard, 0, begun));
        known = begun;
    }
}
