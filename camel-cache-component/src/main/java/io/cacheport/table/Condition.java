package io.cacheport.table;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a stored entry must be like.
 *
 * @param present whether an entry must exist, or must not
 * @param values the values that it must have
 * @param lacking the positions of the fields that it must have no value for
 */
public record Condition(boolean present, Entry values, List<Integer> lacking) {
    /** Returns why the stored entry, or its absence, does not meet the condition; or null if it does. */
    @Nullable
    String faultOf(Sheet sheet, @Nullable Entry stored) {
        if (stored == null || !present) {
            return present == (stored != null)
                    ? null
                    : present ? "there is no such entry" : "the entry is there already";
        }
        for (Field field : sheet.fields()) {
            boolean differs = values.has(field.position())
                    ? !stored.has(field.position()) || !Key.of(field).same(values, stored)
                    : lacking.contains(field.position()) && stored.has(field.position());
            if (differs) {
                String text = stored.text(field.position());
                return Words.quote(field.name()) + (text == null ? " has no value" : " is " + Words.quote(text));
            }
        }
        return null;
    }
}
