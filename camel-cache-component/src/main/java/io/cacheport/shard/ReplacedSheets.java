package io.cacheport.shard;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetMigration;
import java.util.ArrayList;
import java.util.List;

/**
 * The sheets that a shard has had in force before its present one. By them it knows a server that has missed a change,
 * which must not undo that change just by starting.
 *
 * @param hashes the {@link SheetMigration#hashOf} and the {@link SheetMigration#hashOfWhole} of each, oldest first
 */
public record ReplacedSheets(List<Long> hashes) {
    static final ReplacedSheets NONE = new ReplacedSheets(List.of());

    /** Those of a hundred sheets. */
    private static final int MOST = 200;

    /** Whether a sheet is one of them, but for what each server may have its own way. */
    public boolean contains(Sheet sheet) {
        return hashes.contains(SheetMigration.hashOf(sheet));
    }

    /** Whether a sheet is one of them, but for its source and its loader's endpoint. */
    public boolean containsWhole(Sheet sheet) {
        return hashes.contains(SheetMigration.hashOfWhole(sheet));
    }

    /** Returns the replaced sheets once {@code next} has taken the place of {@code current}. */
    public ReplacedSheets after(Sheet current, Sheet next) {
        List<Long> all = new ArrayList<>(hashes);
        all.addAll(hashesOf(current));
        all.removeAll(hashesOf(next));
        return new ReplacedSheets(List.copyOf(all.subList(Math.max(all.size() - MOST, 0), all.size())));
    }

    private static List<Long> hashesOf(Sheet sheet) {
        return List.of(SheetMigration.hashOf(sheet), SheetMigration.hashOfWhole(sheet));
    }
}
