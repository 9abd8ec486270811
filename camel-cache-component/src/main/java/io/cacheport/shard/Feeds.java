package io.cacheport.shard;

import static java.util.Objects.requireNonNull;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeKind;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Request;
import io.cacheport.table.StagedEntry;
import io.cacheport.table.Staging;
import io.cacheport.table.Step;
import io.cacheport.table.Table;
import io.cacheport.table.TablePart;
import java.io.DataInput;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A shard's {@link Feed}s, and the rows that each commit gives them. The owner and the backup make the same rows. */
final class Feeds {
    private final Table table;
    private final Key key;
    private final Feed changes;
    private final Feed evicted;
    final List<Feed> all;

    Feeds(Table table) {
        this.table = table;
        key = new Key(table.sheet());
        changes = new Feed(FeedKind.CHANGES, table.sheet().shards());
        evicted = new Feed(FeedKind.EVICTED, table.sheet().shards());
        all = List.of(changes, evicted);
    }

    Feed of(FeedKind kind) {
        return kind == FeedKind.CHANGES ? changes : evicted;
    }

    long bytes() {
        return changes.bytes() + evicted.bytes();
    }

    long packedBytes() {
        return changes.packedBytes() + evicted.packedBytes();
    }

    /**
     * Returns a growth limit for a new table that is about to take a batch. The limit leaves room for the feed rows of
     * the swap: each entry may get a row, and when the shard moves, those rows carry their entries a second time.
     */
    Table.GrowthLimit besideSwap(Table.GrowthLimit limit, List<StagedEntry> batch) {
        if (!changes.isFollowed()) {
            return limit;
        }
        Staging staging = requireNonNull(table.staging());
        long rows = (long) staging.size() + batch.size();
        return (growth, packed) ->
                limit.check(growth + HeapEstimates.FEED_ROW * rows, packed + growth + staging.packedBytes());
    }

    /** Says when and by whom the rows that follow were made. A commit's effect makes its rows before the commit exists. */
    void stamp(long time, @Nullable String user) {
        changes.stamp(time, user);
    }

    void record(Commit commit) {
        if (!changes.isFollowed() && !evicted.isFollowed()) {
            return;
        }
        stamp(commit.time(), commit.user());
        changes.noteTime(commit.time());
        evicted.noteTime(commit.time());
        boolean loaded = !commit.effect().isWrite();
        for (Change change : commit.changes()) {
            switch (change.kind()) {
                case ACCESSED, ABSENCE_NOTED -> {}
                case UPDATED -> {
                    if (!change.entry().equals(change.before())) {
                        add(change, loaded);
                    }
                }
                case UNHELD_DELETED -> {
                    if (key.isIn(change.entry())) {
                        add(change, loaded);
                    }
                }
                default -> add(change, loaded);
            }
        }
    }

    private void add(Change change, boolean loaded) {
        if (changes.isFollowed()) {
            changes.add(change, loaded);
        }
        if (evicted.isFollowed()) {
            evicted.add(change, loaded);
        }
    }

    /** Adds the row for a clear that is about to be made. */
    void beforeClear() {
        if (changes.isFollowed()) {
            changes.addClear();
        }
    }

    /** Adds the rows for a swap that has been prepared. */
    void beforeSwap(long now, boolean isFromSource) {
        table.expired(now, change -> add(change, false));
        if (changes.isFollowed()) {
            table.differences(now, change -> changes.addOfTable(change, isFromSource));
        }
    }

    /** Starts a feed. Where its route may have missed rows, it starts with the whole table. */
    void follow(FeedKind kind, boolean hasMissedRows) {
        of(kind).follow();
        if (hasMissedRows && kind == FeedKind.CHANGES) {
            changes.addClear();
            requireNonNull(table.parts(false).get(TablePart.ENTRIES))
                    .freeze()
                    .entries()
                    .forEach(entry ->
                            changes.addOfTable(new Change(ChangeKind.ADDED, Entry.ofPacked(entry), null), false));
        }
    }

    void addTo(Image image) {
        image.add(out -> StoredCodecs.FEED
                .list()
                .write(out, all.stream().map(feed -> feed.kind).toList()));
        all.forEach(feed -> feed.addTo(image));
    }

    /** Version 1 had no tags, and always both feeds. */
    void read(DataInput in, int version) throws IOException {
        for (FeedKind kind : version == 1
                ? List.of(FeedKind.CHANGES, FeedKind.EVICTED)
                : StoredCodecs.FEED.list().read(in)) {
            of(kind).read(in, version);
        }
    }

    /** Counts the feeds whose rows a server is delivering. */
    int leases(long now) {
        return (int) all.stream().filter(feed -> feed.isLeased(now)).count();
    }

    /** Returns the feed that is too full to take more, if any. */
    @Nullable
    Feed full() {
        return changes.isFull() ? changes : evicted.isFull() ? evicted : null;
    }

    /**
     * Returns the feed that has yet to deliver a change of a key that is about to be loaded, if any. The feed's route
     * may be what writes to the loader's source, so until then the loader would return the old value.
     */
    @Nullable
    Feed aheadOfLoads(Request request, long now) {
        if (changes.size() == 0 || request.isSendersChange() || changes.isOrphan(now)) {
            return null;
        }
        Set<Entry> watched = new TreeSet<>(key);
        request.steps().stream().filter(Step.Watch.class::isInstance).forEach(step -> watched.add(step.entry()));
        return !watched.isEmpty() && changes.holds(watched::contains) ? changes : null;
    }
}
