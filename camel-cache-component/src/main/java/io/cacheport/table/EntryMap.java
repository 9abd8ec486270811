package io.cacheport.table;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.LazyMap;
import java.io.Serial;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An entry's values by field name, in the sheet's order and without nulls. */
public final class EntryMap extends LazyMap<String, Object> {
    @Serial
    private static final long serialVersionUID = 1;

    private final transient Sheet sheet;
    private final transient io.cacheport.table.Entry entry;

    /** Shows an entry of a sheet. */
    public EntryMap(Sheet sheet, io.cacheport.table.Entry entry) {
        this.sheet = sheet;
        this.entry = entry;
    }

    @Override
    protected @Nullable Object peek(@Nullable Object name) {
        Field field = name instanceof String text ? sheet.field(text) : null;
        return field != null && field.name().equals(name) && field.type() != FieldType.JSON ? entry.value(field) : null;
    }

    @Override
    protected Map<String, Object> make() {
        return entry.toMap(sheet);
    }
}
