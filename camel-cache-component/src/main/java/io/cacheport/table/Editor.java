package io.cacheport.table;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The few ways in which a table changes. Each is recorded as a {@link Change}, so that another table can replay it. */
final class Editor {
    private final TableRules rules;
    private final Contents contents;
    private final Slots slots;
    private final Tombstones tombstones;
    private final long now;
    List<Change> changes = new ArrayList<>(0);

    /** If present, accesses are only gathered here, and the table is left as it is. */
    private @Nullable SlotList deferred;

    Editor(TableRules rules, Contents contents, Tombstones tombstones, long now) {
        this.rules = rules;
        this.contents = contents;
        this.slots = contents.slots;
        this.tombstones = tombstones;
        this.now = now;
    }

    void expire() {
        for (int slot = contents.lifetimes.anyExpired(now);
                slot != SlotOrder.END;
                slot = contents.lifetimes.anyExpired(now)) {
            remove(slot, ChangeKind.EXPIRED);
        }
    }

    /** Makes room for one more entry, as the threshold says. */
    void makeRoom() {
        for (int left = rules.surplus(slots.size(), 1); left > 0; left--) {
            remove(contents.victim(), ChangeKind.EVICTED);
        }
    }

    /** Removes what is over a threshold that has been lowered. */
    void evictSurplus() {
        int surplus = rules.surplus(slots.size(), 0);
        if (surplus > 0) {
            SlotList first = contents.firstToGo(surplus, rules);
            for (int i = 0; i < first.size(); i++) {
                remove(first.get(i), ChangeKind.EVICTED);
            }
        }
    }

    /** Has accesses gathered from now on, for the caller to {@link Contents#count}. */
    SlotList deferAccesses() {
        deferred = new SlotList();
        return deferred;
    }

    /** Makes another table's change. */
    void replay(Change change) {
        Entry entry = change.entry();
        switch (change.kind()) {
            case ADDED, UPDATED -> put(slots.find(entry), entry, change.life());
            case UPDATED_IN_FORM_1 -> put(slots.find(entry), entry, change.life(), change.kind());
            case ACCESSED -> access(slots.find(entry));
            case ABSENCE_NOTED -> noteAbsence(entry);
            case UNHELD_DELETED -> deleteUnheld(entry, true);
            case DELETED, EVICTED, EXPIRED -> remove(slots.find(entry), change.kind());
        }
    }

    /** Stores an entry in the slot of its key, or in a new slot if {@code found} is {@link KeyIndex#NONE}. */
    Action put(int found, Entry entry, long life) {
        return put(found, entry, life, ChangeKind.UPDATED);
    }

    private Action put(int found, Entry entry, long life, ChangeKind ofUpdate) {
        Entry before = found == KeyIndex.NONE ? null : slots.entry(found);
        int slot = found;
        if (before != null) {
            slots.set(slot, entry);
        } else {
            slot = slots.add(entry);
            if (!tombstones.isOff()) {
                tombstones.forget(entry);
            }
        }
        if (before == null || rules.updatesReorder()) {
            contents.removal.touch(slot, now);
        }
        contents.written(slot, now, life);
        ChangeKind kind = before == null ? ChangeKind.ADDED : ofUpdate;
        changes.add(new Change(kind, entry, before, life));
        return kind.action();
    }

    Entry access(int slot) {
        Entry entry = slots.entry(slot);
        if (deferred != null) {
            deferred.add(slot);
        } else if (rules.countsAccesses()) {
            contents.found(slot, now, rules);
            if (rules.recordsAccesses()) {
                changes.add(new Change(ChangeKind.ACCESSED, entry, null));
            }
        }
        return entry;
    }

    Entry remove(int slot, ChangeKind kind) {
        if (kind == ChangeKind.EXPIRED) {
            tombstones.noteExpiry(slots.entry(slot), contents.lifetimes.end(slot));
        }
        Entry entry = kind == ChangeKind.EVICTED ? contents.evict(slot) : contents.remove(slot);
        changes.add(new Change(kind, entry, null));
        return entry;
    }

    /** Deletes entries, records that in the order given, and returns them packed. */
    byte[][] deleteAll(SlotList matches) {
        byte[][] deleted = slots.packed(matches);
        changes = EntryRun.append(changes, deleted, entry -> new Change(ChangeKind.DELETED, entry, null));
        contents.removeAll(matches);
        return deleted;
    }

    void noteAbsence(Entry absent) {
        if (!tombstones.isOff()) {
            tombstones.noteAbsence(absent, now);
            changes.add(new Change(ChangeKind.ABSENCE_NOTED, absent, null));
        }
    }

    /**
     * Deletes the expired entries that have a probe's fields. That counts as a change if there are any, or if a loader
     * may have one.
     */
    void deleteUnheld(Entry probe, boolean mayBeInSource) {
        if (tombstones.forgetExpired(probe) || mayBeInSource) {
            changes.add(new Change(ChangeKind.UNHELD_DELETED, probe, null));
        }
    }
}
