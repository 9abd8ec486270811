package io.cacheport.store;

import static java.util.Objects.requireNonNullElseGet;

import io.cacheport.shard.Call;
import io.cacheport.shard.CopyCommand;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.journal.DatabaseRecovery;
import io.cacheport.store.journal.Journal;
import io.cacheport.store.term.TermElection;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reaches the owner of a shard in a cluster. It begins a term when the owner has none, and retries a call while the
 * cluster is recovering from a change.
 */
final class ClusterTransport implements Journal.Owner {
    private final ClusterLink cluster;
    private final Retries retries;
    private final ClusterLink.Owner owner;
    private final String key;
    private final boolean isDisposable;
    private final TermElection election;

    /**
     * Reaches a shard.
     *
     * @param sheet gives the sheet of a shard that has to be made
     * @param database is given the position of the owner's copy, if its terms begin in a database too
     * @param isDisposable whether it is given up as soon as its copies are out of reach
     */
    ClusterTransport(
            ClusterLink cluster,
            Retries retries,
            Supplier<Sheet> sheet,
            String key,
            @Nullable Function<Position, DatabaseRecovery> database,
            boolean isDisposable) {
        this.isDisposable = isDisposable;
        this.cluster = cluster;
        this.retries = retries;
        this.key = key;
        this.owner = cluster.ownerOf(key);
        this.election = new TermElection(cluster, sheet, key, this::executeOnce, database, owner::install);
    }

    @Override
    public Response send(Call call) {
        return retries.call(() -> {
            Response response = executeOnce(call);
            if (response instanceof Response.Unclaimed unclaimed) {
                response = election.beginTerm(
                                unclaimed.position(),
                                isDisposable || call.command().mayGiveUpShard())
                        ? executeOnce(call)
                        : new Response.Missing();
            }
            if (response instanceof Response.Unclaimed) {
                throw RetryLater.changingHands();
            }
            return response;
        });
    }

    @Override
    public Supplier<Response> enlist(Call call, CallBatch batch) {
        batch.add(cluster, key, call);
        return () -> requireNonNullElseGet(batch.responseOf(key), () -> send(call));
    }

    @Override
    public void beginTerm() {
        Response.Reached now = (Response.Reached) send(new Call(new CopyCommand.ReadPosition()));
        retries.call(() -> election.beginTerm(now.position(), false));
    }

    @Override
    public boolean isWithinReach() {
        return cluster.isRunning() && cluster.hasMajority();
    }

    private Response executeOnce(Call call) {
        Response response = owner.run(call);
        if (response instanceof Response.AwaitsBackup) {
            throw new RetryLater("a shard is waiting for a new backup");
        }
        return response;
    }
}
