package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The indexes that a sheet asks for. They are always there, and their heap counts as the entries' does. */
final class DeclaredIndexes {
    private record ByField(Field field, KeyIndex index, boolean unique) {
        boolean holds(Entry entry) {
            return entry.has(field.position());
        }
    }

    private final Slots slots;
    private final List<ByField> byField = new ArrayList<>();
    private final @Nullable MatchIndex match;

    /** Makes the indexes of a sheet. With a null sheet there are none. */
    DeclaredIndexes(@Nullable Sheet sheet, Slots slots) {
        this.slots = slots;
        Matching matching = sheet == null ? null : sheet.lookups().matching();
        this.match = sheet == null || matching == null ? null : MatchIndex.of(sheet, matching, slots);
        for (Field field : sheet == null ? List.<Field>of() : sheet.lookups().indexed()) {
            boolean unique = requireNonNull(sheet).lookups().unique().contains(field);
            byField.add(new ByField(field, new KeyIndex(Key.of(field), slots::entry, unique), unique));
        }
    }

    boolean isEmpty() {
        return match == null && byField.isEmpty();
    }

    /** Takes out a slot that still holds an entry, and is about to hold another or none. */
    void remove(int slot, Entry entry, @Nullable Entry next) {
        for (ByField each : byField) {
            if (each.holds(entry)) {
                each.index.remove(slot, entry);
            }
        }
        if (match != null && (next == null || match.isMovedBy(entry, next))) {
            match.remove(entry);
        }
    }

    void add(int slot, Entry entry, @Nullable Entry before) {
        for (ByField each : byField) {
            if (each.holds(entry)) {
                each.index.add(slot, entry);
            }
        }
        if (match != null && (before == null || match.isMovedBy(before, entry))) {
            match.add(slot, entry);
        }
    }

    /** Returns the live slot that a lookup of a full key finds, or {@link KeyIndex#NONE}. */
    int match(Entry fullKey, IntPredicate isLive) {
        return requireNonNull(match).find(fullKey, isLive);
    }

    /** Returns the slots that have all the values of a probe, of which at least one is indexed. */
    SlotList where(Entry probe, List<Field> fields) {
        KeyIndex narrowest = narrowest(probe);
        Key given = new Key(
                fields.stream().filter(field -> probe.has(field.position())).toList());
        SlotList matches = new SlotList();
        for (int slot = narrowest.first(probe); slot != KeyIndex.NONE; slot = narrowest.next(slot)) {
            if (given.isIn(slots.entry(slot)) && given.same(probe, slots.entry(slot))) {
                matches.add(slot);
            }
        }
        return matches;
    }

    private KeyIndex narrowest(Entry probe) {
        KeyIndex exact = slots.indexes.ofWhere(probe);
        return exact != null
                ? exact
                : byField.stream()
                        .filter(each -> each.holds(probe))
                        .max(Comparator.comparing(ByField::unique))
                        .orElseThrow()
                        .index;
    }

    /** Returns a unique field whose value in an entry is already held by another slot than {@code own}, or null. */
    @Nullable
    Field taken(Entry entry, int own) {
        for (ByField each : byField) {
            int holder = each.unique && each.holds(entry) ? each.index.first(entry) : KeyIndex.NONE;
            if (holder != KeyIndex.NONE && holder != own) {
                return each.field;
            }
        }
        return null;
    }

    long bytes() {
        long bytes = match == null ? 0 : match.bytes();
        for (int i = 0; i < byField.size(); i++) {
            bytes += byField.get(i).index.bytes();
        }
        return bytes;
    }
}
