package io.cacheport.store.change;

import io.cacheport.shard.Call;
import io.cacheport.shard.ChangeCommand.Wish;
import io.cacheport.shard.Command;
import io.cacheport.shard.Response.Described;
import io.cacheport.sheet.SheetMigration;
import io.cacheport.store.ShardTransports;
import io.cacheport.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the shards of a table say of their sheets, once every change that can be ended has been. */
public final class Survey {
    private final List<@Nullable Described> shards = new ArrayList<>();
    private @Nullable Described latest;
    private @Nullable StoreException failure;

    private Survey(ShardTransports transports, int fewest) {
        for (int shard = 0; shard < Math.max(fewest, transports.sheet().shards()); shard++) {
            Described described = describe(transports, shard);
            shards.add(described);
            // A shard beyond the table's may have been left with any sheet.
            if (described != null
                    && shard < transports.sheet().shards()
                    && (latest == null || described.version() > latest.version())) {
                latest = described;
                transports.suit(described.sheet());
            }
        }
    }

    /** Asks the shards that the sheet in force has, and at least so many. */
    public static Survey take(ShardTransports transports, int fewest, Settlement settlement) {
        Survey survey = new Survey(transports, fewest);
        List<Described.Pending> changes = survey.described().stream()
                .map(Described::pending)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        boolean hasEnded = false;
        for (Described.Pending change : survey.shards.get(0) == null ? List.<Described.Pending>of() : changes) {
            // If the first shard has been lost, another may still show what it had decided.
            boolean hasSwitched = survey.described().stream().anyMatch(shard -> shard.version() == change.version());
            hasEnded |= settlement.settle(change, hasSwitched ? Wish.SWITCH : Wish.GIVE_UP_IF_SILENT, hasSwitched)
                    != Settlement.Ending.UNDECIDED;
        }
        return hasEnded ? new Survey(transports, fewest) : survey;
    }

    /** A shard that is out of reach holds up no other. */
    private @Nullable Described describe(ShardTransports transports, int shard) {
        var transport = transports.of(shard);
        try {
            return transport.send(new Call(new Command.Describe())) instanceof Described described ? described : null;
        } catch (StoreException e) {
            if (!e.isTransient() || (shard == 0 && transports.sheet().shards() == 1)) {
                throw e;
            }
            failure = e;
            return null;
        }
    }

    private List<Described> described() {
        return shards.stream().filter(Objects::nonNull).toList();
    }

    /** Returns the shard that has the sheet in force: the first with the latest version. With none in reach, it is null. */
    public @Nullable Described latest() {
        return latest;
    }

    /** Returns what a shard has said, or null if it is out of reach. */
    public @Nullable Described of(int shard) {
        return shard < shards.size() ? shards.get(shard) : null;
    }

    /** Returns what a shard has said if it has the sheet in force, and otherwise null. */
    public @Nullable Described ifInForce(int shard) {
        Described described = of(shard);
        return described != null
                        && latest != null
                        && (described.sheet().equals(latest.sheet())
                                || SheetMigration.hashOf(described.sheet()) == SheetMigration.hashOf(latest.sheet()))
                ? described
                : null;
    }

    /** Whether some shard has another sheet than the one in force, as when a server that had missed a change has made it anew. */
    public boolean isMixed() {
        for (int shard = 0; latest != null && shard < latest.sheet().shards(); shard++) {
            if (of(shard) != null && ifInForce(shard) == null) {
                return true;
            }
        }
        return false;
    }

    /** Counts the table's entries. */
    public long entries() {
        return shards.stream()
                .limit(latest == null ? 0 : latest.sheet().shards())
                .mapToLong(shard -> shard == null ? 0 : shard.holding().entries())
                .sum();
    }

    /** Whether every shard has answered. */
    public boolean isWhole() {
        return described().size() == shards.size();
    }

    /** Whether a change is under way. */
    boolean isChanging() {
        return described().stream().anyMatch(shard -> shard.pending() != null);
    }

    /** Returns why some shard has not answered, if that is known. */
    public @Nullable StoreException failure() {
        return failure;
    }
}
