package io.cacheport.table;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.io.Serial;
import java.io.Serializable;
import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An entry as a caller's own map, which makes only the values that are asked for. Any other use turns it into what {@code
 * Entry.toMap} gives, so it may be changed, and is serialised as that. Like any map, it may be read by several threads.
 *
 * <p>It is public so that an expression can call its methods by reflection.
 */
public final class EntryMap extends AbstractMap<String, Object> implements Serializable {
    @Serial
    private static final long serialVersionUID = 1;

    private final transient Sheet sheet;
    private final transient io.cacheport.table.Entry entry;
    private transient volatile @Nullable Map<String, Object> whole;

    /** Shows an entry of a sheet. */
    public EntryMap(Sheet sheet, io.cacheport.table.Entry entry) {
        this.sheet = sheet;
        this.entry = entry;
    }

    @Override
    public @Nullable Object get(@Nullable Object name) {
        Field field = whole == null && name instanceof String text ? sheet.field(text) : null;
        // A JSON value can be changed in place, so it must be the same object each time.
        return field == null || !field.name().equals(name) || field.type() == FieldType.JSON
                ? whole().get(name)
                : entry.value(field);
    }

    @Override
    public boolean containsKey(@Nullable Object name) {
        return whole().containsKey(name);
    }

    @Override
    public @Nullable Object put(String name, Object value) {
        return whole().put(name, value);
    }

    @Override
    public Set<Map.Entry<String, Object>> entrySet() {
        return whole().entrySet();
    }

    private synchronized Map<String, Object> whole() {
        Map<String, Object> made = whole;
        if (made == null) {
            made = entry.toMap(sheet);
            whole = made;
        }
        return made;
    }

    @Serial
    private Object writeReplace() {
        return whole();
    }
}
