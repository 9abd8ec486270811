package io.cacheport.shard;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetMigration;
import java.util.ArrayList;
import java.util.List;

/**
 * The sheets that a shard has had in force before its present one. By them it knows a server that has missed a change,
 * which must not undo that change just by starting.
 *
 * @param hashes the {@link SheetMigration#hashOf} each, oldest first
 */
public record ReplacedSheets(List<Long> hashes) {
    static final ReplacedSheets NONE = new ReplacedSheets(List.of());

    private static final int MOST = 100;

    /** Whether a sheet is one of them. */
    public boolean contains(Sheet sheet) {
        return hashes.contains(SheetMigration.hashOf(sheet));
    }

    /** Returns the replaced sheets once {@code next} has taken the place of {@code current}. */
    ReplacedSheets after(Sheet current, Sheet next) {
        List<Long> all = new ArrayList<>(hashes);
        all.add(SheetMigration.hashOf(current));
        all.removeAll(List.of(SheetMigration.hashOf(next)));
        return new ReplacedSheets(List.copyOf(all.subList(Math.max(all.size() - MOST, 0), all.size())));
    }
}
