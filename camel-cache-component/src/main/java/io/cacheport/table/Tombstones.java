package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Versioning;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a table remembers, for a while, of keys that it has no entry for: the version of a delete, a loader's miss, and
 * an expired entry to serve if the loader fails. A write of the key ends all three.
 */
final class Tombstones {
    /** Anybody can ask for keys that don't exist, so misses must not take the room of entries. */
    private static final long MOST_BYTES_OF_MISSES = 4 << 20;

    private final Key key;
    private final Map<TablePart, Duration> spans = new EnumMap<>(TablePart.class);
    private final Map<TablePart, Contents> byKind = new EnumMap<>(TablePart.class);
    private final int version;

    Tombstones(Sheet sheet, Key key) {
        this.key = key;
        Versioning versioning = sheet.versioning();
        version = versioning == null ? -1 : versioning.field().position();
        keep(TablePart.DELETES, versioning == null ? null : versioning.rememberDeletes());
        keep(TablePart.MISSES, sheet.loading().rememberMisses());
        keep(TablePart.EXPIRED, sheet.loading().staleIfError());
    }

    private void keep(TablePart kind, @Nullable Duration span) {
        if (span != null) {
            spans.put(kind, span);
            byKind.put(kind, new Contents(key, span));
        }
    }

    /** Whether the sheet calls for no tombstones. */
    boolean isOff() {
        return byKind.isEmpty();
    }

    Map<TablePart, Contents> byKind() {
        return byKind;
    }

    Collection<Contents> parts() {
        return byKind.values();
    }

    /** Returns the key and version of a delete that is remembered. */
    @Nullable
    Entry delete(Entry fullKey, long now) {
        return find(TablePart.DELETES, fullKey, now);
    }

    boolean isKnownMiss(Entry fullKey, long now) {
        return find(TablePart.MISSES, fullKey, now) != null;
    }

    @Nullable
    Entry expired(Entry fullKey, long now) {
        return find(TablePart.EXPIRED, fullKey, now);
    }

    private @Nullable Entry find(TablePart kind, Entry fullKey, long now) {
        Contents tombstones = byKind.get(kind);
        int slot = tombstones == null ? KeyIndex.NONE : tombstones.lifetimes.findLive(fullKey, now);
        return tombstones == null || slot == KeyIndex.NONE ? null : tombstones.slots.entry(slot);
    }

    /**
     * Records that a key has no entry: as a delete if the key comes with a version, and otherwise as a loader's miss.
     */
    void noteAbsence(Entry absent, long now) {
        drop(TablePart.EXPIRED, absent);
        put(version >= 0 && absent.has(version) ? TablePart.DELETES : TablePart.MISSES, absent, now);
        Contents misses = byKind.get(TablePart.MISSES);
        while (misses != null && misses.packedBytes() > MOST_BYTES_OF_MISSES) {
            misses.remove(misses.removal.oldest());
        }
    }

    void noteExpiry(Entry entry, long end) {
        put(TablePart.EXPIRED, entry, end);
    }

    private void put(TablePart kind, Entry entry, long time) {
        Contents tombstones = byKind.get(kind);
        if (tombstones != null) {
            drop(kind, entry);
            tombstones.add(entry, time, 0);
        }
    }

    /** Forgets all that is known of a key that has been written. */
    void forget(Entry fullKey) {
        byKind.keySet().forEach(kind -> drop(kind, fullKey));
    }

    /** Forgets the expired entries that have a probe's key fields, as they have been deleted, and returns whether there were any. */
    boolean forgetExpired(Entry probe) {
        Contents tombstones = byKind.get(TablePart.EXPIRED);
        if (tombstones == null || key.isIn(probe)) {
            return drop(TablePart.EXPIRED, probe);
        }
        SlotList matches = tombstones.slots.indexes.match(probe, key.subsetIn(probe));
        for (int i = 0; i < matches.size(); i++) {
            tombstones.remove(matches.get(i));
        }
        return matches.size() > 0;
    }

    private boolean drop(TablePart kind, Entry fullKey) {
        Contents tombstones = byKind.get(kind);
        int slot = tombstones == null ? KeyIndex.NONE : tombstones.slots.find(fullKey);
        if (tombstones != null && slot != KeyIndex.NONE) {
            tombstones.remove(slot);
        }
        return slot != KeyIndex.NONE;
    }

    /** Drops the tombstones that have expired. Every copy of a table does that for itself. */
    void tidy(long now) {
        byKind.replaceAll((kind, tombstones) -> {
            tombstones.lifetimes.forgetTimesAfter(now);
            for (int slot = tombstones.lifetimes.anyExpired(now);
                    slot != SlotOrder.END;
                    slot = tombstones.lifetimes.anyExpired(now)) {
                tombstones.remove(slot);
            }
            tombstones.commit();
            return tombstones.slots.isMostlyEmpty() ? tombstones.copyTo(empty(kind)) : tombstones;
        });
    }

    private Contents empty(TablePart kind) {
        return new Contents(key, requireNonNull(spans.get(kind)));
    }

    /** Forgets all, or all but the deletes. */
    void clear(boolean deletesToo) {
        byKind.replaceAll((kind, tombstones) -> kind == TablePart.DELETES && !deletesToo ? tombstones : empty(kind));
    }
}
