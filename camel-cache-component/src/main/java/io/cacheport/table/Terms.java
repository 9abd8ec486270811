package io.cacheport.table;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an entry of a message says of its write or delete, beside its values.
 *
 * @param condition what the stored entry must be like
 * @param life the milliseconds for which the written entry lasts, or 0 for the sheet's own expiry
 */
public record Terms(@Nullable Condition condition, long life) {
    /** Those of a plain write or delete. */
    public static final Terms NONE = new Terms(null, 0);

    /**
     * What a stored entry must be like.
     *
     * @param present whether there must be one, or none
     * @param values the values that it must have
     * @param lacking the positions of the fields that it must have no value for
     */
    public record Condition(boolean present, Entry values, List<Integer> lacking) {
        /** Returns why an entry, or none, does not meet it; or null if it does. */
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

    Terms rearranged(FieldOrder order) {
        return condition == null
                ? this
                : new Terms(
                        new Condition(
                                condition.present,
                                order.of(condition.values),
                                condition.lacking.stream().map(order::of).toList()),
                        life);
    }
}
