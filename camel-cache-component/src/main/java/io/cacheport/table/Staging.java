package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A table that is being built, a batch at a time, to take the place of a live one. Each entry is compared with the live
 * table as it comes, so that the swap itself takes no time, and an unchanged entry shares its bytes with the live one.
 * Only if the live table has changed meanwhile are they all compared again.
 */
public final class Staging {
    private final Key key;
    private final TableRules rules;
    private final Contents contents;

    /** For each slot, where its entry came from: a line number, or else {@code -(index + 1)}. */
    private int[] places = new int[8];

    private long updated;
    private long unchanged;
    /**
     * How many entries {@code updated} and {@code unchanged} account for. Entries restored from an image have not been
     * counted.
     */
    private long counted;

    Staging(TableRules rules, Key key) {
        this.key = key;
        this.rules = rules;
        this.contents = new Contents(rules.sheet(), key);
    }

    /** Returns the entries so far. */
    Contents contents() {
        return contents;
    }

    /** Counts the entries so far. */
    public int size() {
        return contents.slots.size();
    }

    /** Returns the {@linkplain Table#packedBytes packed size} of the entries so far. */
    public long packedBytes() {
        return contents.packedBytes();
    }

    /** Records that the live table has changed, so that all entries must be compared again. */
    void disturb() {
        counted = Long.MIN_VALUE;
    }

    long bytes() {
        return contents.bytes() + 4L * places.length;
    }

    /**
     * Adds a batch, whole or not at all.
     *
     * @throws Rejection if an entry can't be in the table with those before it
     */
    void add(List<StagedEntry> batch, Contents live, long now) {
        try {
            batch.forEach(staged -> add(staged, live, now));
        } catch (Rejection e) {
            contents.rollBack();
            disturb();
            throw e;
        }
        contents.commit();
    }

    /** Changes the entries so far as if they were a live table, whole or not at all, and returns the changes. */
    List<Change> change(Request request, long now, Consumer<Transaction> work) {
        disturb();
        Transaction transaction = new Transaction(
                rules, key, contents, new Tombstones(rules.sheet(), key), new PendingLoads(key), request, now);
        try {
            work.accept(transaction);
        } catch (RuntimeException | OutOfMemoryError e) {
            contents.rollBack();
            throw e;
        }
        contents.commit();
        return transaction.editor.changes;
    }

    private void add(StagedEntry staged, Contents live, long now) {
        Entry entry = staged.entry();
        int twin = contents.slots.find(entry);
        if (twin != KeyIndex.NONE) {
            if (!key.of(entry).over(contents.slots.entry(twin)).equals(entry)) {
                String first = twin >= places.length || places[twin] == 0
                        ? "an earlier entry"
                        : Fault.place(-places[twin] - 1, places[twin]);
                throw rejection(
                        staged,
                        Fault.Code.DUPLICATE_KEY,
                        key.describe(entry) + " is also the key of " + first
                                + ", with other data; keep one, or add a key field that tells them apart");
            }
            return;
        }
        int old = live.lifetimes.findLive(entry, now);
        Entry stored = old == KeyIndex.NONE ? Entry.EMPTY : live.slots.entry(old);
        check(staged, stored);
        int slot = contents.add(entry.equals(stored) ? stored : entry, now, staged.life());
        if (slot >= places.length) {
            places = Arrays.copyOf(places, Slots.roomFor(slot));
        }
        places[slot] = staged.line() > 0 ? staged.line() : -staged.index() - 1;
        count(entry, stored);
    }

    private void check(StagedEntry staged, Entry stored) {
        rules.checkRange(staged.entry(), staged.index(), staged.line());
        String broken = rules.brokenCheck(staged.entry(), stored);
        if (broken != null) {
            throw rejection(staged, Fault.Code.CHECK_FAILED, broken);
        }
        Field taken = contents.slots.declared.taken(staged.entry(), KeyIndex.NONE);
        if (taken != null) {
            throw rejection(
                    staged,
                    Fault.Code.CONFLICT,
                    "an earlier entry has " + Key.of(taken).describe(staged.entry()) + ", which must be unique");
        }
        if (contents.slots.size() == rules.mostEntries()) {
            throw rejection(
                    staged,
                    Fault.Code.TOO_LARGE,
                    "there are more entries than "
                            + requireNonNull(rules.sheet().threshold())
                                    .describe("the", rules.sheet().shards()) + "; raise that, or take it out");
        }
    }

    private Rejection rejection(StagedEntry staged, Fault.Code code, String reason) {
        return new Rejection(List.of(Fault.of(rules.sheet(), staged.index(), staged.line(), code, null, reason)));
    }

    private void count(Entry entry, Entry stored) {
        counted++;
        if (entry.equals(stored)) {
            unchanged++;
        } else if (stored.size() > 0) {
            updated++;
        }
    }

    /**
     * Prepares this table for the swap, and returns what the swap will do. Where entries have versions, no newer change
     * is undone.
     *
     * @param newerKeys the keys that have been written since the load began
     * @throws Rejection if this table gives a newer entry's unique value to another entry
     */
    Replaced finish(Contents live, Tombstones tombstones, List<Entry> newerKeys, long now) {
        if (counted != contents.slots.size()
                || rules.version() != null
                || live.lifetimes.anyExpired(now) != SlotOrder.END) {
            updated = 0;
            unchanged = 0;
            counted = 0;
            List<Entry> staying = new ArrayList<>();
            contents.slots.forEach(slot -> compare(slot, live, tombstones, staying, now));
            staying.addAll(newerKeys);
            staying.forEach(newer -> keep(newer, live, now));
            contents.commit();
        }
        long kept = updated + unchanged;
        return new Replaced(contents.slots.size() - kept, updated, unchanged, live.size(now) - kept);
    }

    /** Gives a sink what the swap will do to the live entries that have not expired, deletes first. */
    void differences(Contents live, long now, Consumer<Change> sink) {
        SlotList held = live.oldest(live.slots.size());
        for (int i = 0; i < held.size(); i++) {
            int slot = held.get(i);
            if (!live.lifetimes.isExpired(slot, now) && contents.slots.find(live.slots.entry(slot)) == KeyIndex.NONE) {
                sink.accept(new Change(ChangeKind.DELETED, live.slots.entry(slot), null));
            }
        }
        for (int slot = contents.removal.oldest(); slot != SlotOrder.END; slot = contents.removal.after(slot)) {
            Entry entry = contents.slots.entry(slot);
            int old = live.lifetimes.findLive(entry, now);
            if (old == KeyIndex.NONE) {
                sink.accept(new Change(ChangeKind.ADDED, entry, null));
            } else if (!entry.equals(live.slots.entry(old))) {
                sink.accept(new Change(ChangeKind.UPDATED, entry, live.slots.entry(old)));
            }
        }
    }

    /** Returns what {@link #finish} and the swap would do, and changes nothing. */
    ReplacePreview preview(Contents live, Tombstones tombstones, List<Entry> newerKeys, long now) {
        Set<String> newer = newerKeys.stream().map(key::identity).collect(Collectors.toSet());
        ReplacePreview.Tally tally = new ReplacePreview.Tally();
        differences(live, now, change -> {
            Entry entry = change.entry();
            boolean isOutdated = switch (change.kind()) {
                case DELETED -> !newer.isEmpty() && newer.contains(key.identity(entry));
                case ADDED -> rules.version() != null && rules.isStale(entry, tombstones.delete(entry, now));
                default -> rules.isOlder(entry, requireNonNull(change.before()));
            };
            if (!isOutdated) {
                tally.accept(change);
            }
        });
        return tally.of(live.size(now));
    }

    private void compare(int slot, Contents live, Tombstones tombstones, List<Entry> staying, long now) {
        Entry entry = contents.slots.entry(slot);
        int old = live.lifetimes.findLive(entry, now);
        Entry stored = old == KeyIndex.NONE ? Entry.EMPTY : live.slots.entry(old);
        if (old == KeyIndex.NONE && rules.isStale(entry, tombstones.delete(entry, now))) {
            contents.remove(slot);
            return;
        }
        if (rules.isOlder(entry, stored)) {
            if (contents.slots.declared.taken(stored, slot) != null) {
                // The entry that holds that unique value may be outdated too, so put this entry back after all have
                // been compared.
                staying.add(contents.remove(slot));
                return;
            }
            contents.slots.set(slot, stored);
        }
        count(contents.slots.entry(slot), stored);
    }

    /** Adds the live entry of a key, if there is one and this table has none. */
    private void keep(Entry fullKey, Contents live, long now) {
        int old = live.lifetimes.findLive(fullKey, now);
        if (old == KeyIndex.NONE || contents.slots.find(fullKey) != KeyIndex.NONE) {
            return;
        }
        Entry stored = live.slots.entry(old);
        Field taken = contents.slots.declared.taken(stored, KeyIndex.NONE);
        if (taken != null) {
            contents.rollBack();
            disturb();
            throw new Rejection(
                    Fault.Code.CONFLICT,
                    rules.sheet().name() + ": " + Key.of(taken).describe(stored)
                            + " must be unique, but the new table has it for another key than the newer entry "
                            + key.describe(stored) + "; load a later table, or delete that entry");
        }
        contents.add(stored, now, live.lifetimes.lifeLeft(old, now));
        count(stored, stored);
    }
}
