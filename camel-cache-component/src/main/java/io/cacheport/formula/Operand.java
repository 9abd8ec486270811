package io.cacheport.formula;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a formula needs to know of a field, so that it need not know the sheet that holds it.
 *
 * @param position the field's place in its sheet
 * @param computed whether a formula gives the field its value
 * @param decimal whether the field stores any exact number as it is
 * @param toValue turns stored text into a {@code BigDecimal}, {@code String}, {@code Boolean}, {@code LocalDate} or
 *     {@code Instant}
 * @param toStored turns the text of a result into the text to store, or into null for no value
 */
public record Operand(
        int position,
        String name,
        boolean computed,
        boolean decimal,
        Function<String, Object> toValue,
        Function<String, @Nullable String> toStored) {

    @Nullable
    Object valueIn(Formula.Values entry) {
        String stored = entry.text(position);
        return stored == null ? null : toValue.apply(stored);
    }
}
