package io.cacheport.table;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.util.List;

/**
 * A table that is being filled with another's entries, converted to its sheet. Methods throw {@link Rejection} for an entry
 * that can't be in it beside the others, and the table must then be dropped.
 */
public final class NextTable {
    private final Table table;
    private final Key key;

    /** Makes an empty one. */
    public NextTable(Sheet sheet) {
        table = new Table(sheet);
        key = new Key(sheet);
    }

    /** Returns the table as far as it has come. */
    public Table table() {
        return table;
    }

    /** Adds entries with their times, in the order in which the threshold would remove them. */
    public void add(TablePart part, Contents.Frozen piece) {
        Contents contents = table.parts(false).get(part);
        if (contents == null) {
            return;
        }
        piece.forEach((entry, times) -> {
            if (part == TablePart.ENTRIES) {
                check(contents, entry, true);
            } else if (contents.slots.find(entry) != KeyIndex.NONE) {
                return; // two deletes may have got one key
            }
            contents.restore(entry, times);
        });
    }

    /** Follows the last {@link #add}. */
    public void endAdding() {
        table.parts(false).values().forEach(Contents::endRestore);
    }

    /** Makes the changes that the other table has had, at their time. */
    public void catchUp(List<Change> changes, long time) {
        table.edit(time, (editor, contents) -> {
            for (Change change : changes) {
                if (change.kind().isWrite()) {
                    check(contents, change.entry(), change.kind() == ChangeKind.ADDED);
                    editor.replay(change);
                } else if (stillApplies(change, contents)) {
                    editor.replay(change);
                }
            }
        });
    }

    /** A note of absence needs its key to have no entry here. A removal or an access needs it to have one. */
    private static boolean stillApplies(Change change, Contents contents) {
        boolean isStored = contents.slots.find(change.entry()) != KeyIndex.NONE;
        return change.kind() == ChangeKind.ABSENCE_NOTED ? !isStored : isStored;
    }

    private void check(Contents contents, Entry entry, boolean isNew) {
        int slot = contents.slots.find(entry);
        if (isNew && slot != KeyIndex.NONE) {
            String first = key.describe(contents.slots.entry(slot));
            throw refusal("two stored entries would get the key " + first
                    + (first.equals(key.describe(entry)) ? "" : ", which equals " + key.describe(entry))
                    + "; delete one of them first, or keep a key that tells them apart");
        }
        Field taken = contents.slots.declared.taken(entry, slot);
        if (taken != null) {
            throw refusal("two stored entries have " + Key.of(taken).describe(entry)
                    + ", which must now be unique; mend them first, under the earlier sheet");
        }
    }

    private Rejection refusal(String why) {
        return new Rejection(Fault.Code.CONFLICT, table.sheet().name() + ": " + why);
    }
}
