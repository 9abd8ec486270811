package io.cacheport.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.util.Base64;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A place in key order as text for a URL: the key's values in Base64, with dots between. */
public final class Cursors {
    private Cursors() {}

    /** Returns the cursor of the place after an entry. */
    public static String write(Sheet sheet, Entry last) {
        return sheet.keyFields().stream()
                .map(field -> requireNonNull(last.text(field.position())).getBytes(UTF_8))
                .map(Base64.getUrlEncoder().withoutPadding()::encodeToString)
                .collect(Collectors.joining("."));
    }

    /** Returns the key that a cursor stands for, or throws {@link IllegalArgumentException}. */
    public static Entry read(Sheet sheet, String cursor) {
        String[] parts = cursor.split("\\.", -1);
        @Nullable String[] values = new String[sheet.fields().size()];
        boolean whole = parts.length == sheet.keyFields().size();
        try {
            for (int i = 0; whole && i < parts.length; i++) {
                Field field = sheet.keyFields().get(i);
                values[field.position()] =
                        field.read(new String(Base64.getUrlDecoder().decode(parts[i]), UTF_8));
                whole = values[field.position()] != null;
            }
        } catch (IllegalArgumentException | ValueException e) {
            whole = false;
        }
        if (!whole) {
            throw new IllegalArgumentException(
                    Words.quote(cursor) + " is no cursor of " + sheet.name() + "; start from the first page");
        }
        return Entry.of(values);
    }
}
