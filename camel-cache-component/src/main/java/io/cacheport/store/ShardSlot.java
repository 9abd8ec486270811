package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.shard.TermCommand;
import io.cacheport.table.Rejection;
import org.jspecify.annotations.Nullable;

/** The place where a member keeps its copy of a shard, for the length of one operation as its owner or its backup. */
public abstract class ShardSlot {
    private Response.@Nullable Applied applied;

    /** Returns the member's copy, if it has one. */
    protected abstract @Nullable Shard get();

    /** Makes a copy the member's, or tells the member that its copy has changed. */
    protected abstract void set(Shard copy);

    /** Registers a copy that is about to be charged to the member's budget. */
    protected abstract void track(Shard copy);

    /** Whether the shard has lost its backup, and is yet to be given another. */
    protected abstract boolean awaitsBackup();

    /** Runs a call as the owner. */
    public final Response run(Call call, ShardEnvironment environment) {
        if (call.command().changes() && awaitsBackup()) {
            return new Response.AwaitsBackup();
        }
        Shard copy = get();
        if (copy == null && call.command() instanceof TermCommand.Claim claim) {
            copy = new Shard(claim.sheet());
        }
        Response answer = new Response.Unclaimed(Position.NONE);
        if (copy != null) {
            track(copy);
            answer = copy.run(call, environment);
            if (answer instanceof Response.Applied done) {
                set(copy);
                applied = done;
            }
        }
        // If the backup has gone during a change, the caller's retry is answered as a repeat once there is a new
        // backup. No term can begin without a backup either, so the caller need not ask every member for a term yet.
        boolean needsBackup = answer instanceof Response.Applied || answer instanceof Response.Unclaimed;
        return needsBackup && awaitsBackup() ? new Response.AwaitsBackup() : answer;
    }

    /**
     * Returns the commit of {@link #run} that the backup must follow, if any. The commit of a repeat is sent again too,
     * since the backup may be what failed the first time.
     */
    public final Response.@Nullable Applied forBackup() {
        return applied;
    }

    /**
     * Follows a commit as the backup. Returns false if the backup lacks an earlier commit or its effect, and so needs a whole copy.
     */
    public final boolean follow(Response.Applied next, ShardEnvironment environment) {
        Shard copy = get();
        Commit commit = next.commit();
        if (commit.position().sequence() == 1
                && commit.effect() instanceof Effect.Succession first
                && (copy == null
                        || copy.position().history() < commit.position().history())) {
            copy = new Shard(first.sheet());
        }
        if (copy == null) {
            return false;
        }
        track(copy);
        try {
            if (!copy.follow(next, environment)) {
                return false;
            }
        } catch (Rejection e) {
            return false; // it has failed to build the table of a new sheet
        }
        set(copy);
        return true;
    }

    /**
     * Installs a copy from a database as the owner, unless the owner's own copy is at least as recent. Returns whether
     * it was installed.
     */
    public final boolean install(Shard restored) {
        Shard copy = get();
        if (copy != null && copy.position().compareTo(restored.position()) >= 0) {
            return false;
        }
        set(restored);
        return true;
    }
}
