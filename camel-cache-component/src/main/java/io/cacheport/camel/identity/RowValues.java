package io.cacheport.camel.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.format.objects.SqlValues;
import io.cacheport.value.Sha256;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Digests what camel-sql has made of rows: a map, an object of an {@code outputClass}, one value, or a list of those. Databases
 * keep hashes of the result, so it must never change.
 */
final class RowValues {
    /** Deeper than any row. It ends a cycle. */
    private static final int DEEPEST = 12;

    private final MessageDigest digest = Sha256.start();

    private RowValues() {}

    /** Returns null if some value can't be read without using it up, as a stream can't, or can't be read at all. */
    static @Nullable String digestOf(@Nullable Object rows) {
        RowValues values = new RowValues();
        return values.add(rows, 0) ? HexFormat.of().formatHex(values.digest.digest()) : null;
    }

    private boolean add(@Nullable Object value, int depth) {
        if (depth > DEEPEST || value instanceof Iterator<?> || value instanceof AutoCloseable) {
            return false;
        }
        if (value == null) {
            mark('0', 0);
            return true;
        }
        if (value instanceof byte[] bytes) {
            return add('b', bytes);
        }
        if (value instanceof Map<?, ?> map) {
            Map<?, ?> columns = value instanceof SqlValues row ? row.exactValues() : map;
            mark('m', columns.size());
            return columns.entrySet().stream()
                    .allMatch(column -> add(column.getKey(), depth + 1) && add(column.getValue(), depth + 1));
        }
        if (value instanceof Collection<?> items) {
            mark('l', items.size());
            return items.stream().allMatch(item -> add(item, depth + 1));
        }
        if (value.getClass().isArray()) {
            Object[] items = new Object[Array.getLength(value)];
            Arrays.setAll(items, i -> Array.get(value, i));
            return add(Arrays.asList(items), depth);
        }
        return isToldByText(value) ? add('t', value.toString().getBytes(UTF_8)) : addFields(value, depth);
    }

    private static boolean isToldByText(Object value) {
        return value instanceof CharSequence
                || value instanceof Number
                || value instanceof Boolean
                || value instanceof Character
                || value instanceof Enum<?>
                || value instanceof UUID
                || value instanceof TemporalAccessor
                || value instanceof TemporalAmount;
    }

    /** Fields, as a class that camel-sql fills need have no getters. Rows that differ must never seem equal. */
    @SuppressWarnings("JavaUtilDate") // the application's class has chosen it
    private boolean addFields(Object value, int depth) {
        if (value instanceof Date date) {
            return add(value instanceof java.sql.Timestamp time ? time.toInstant() : date.getTime(), depth);
        }
        for (Class<?> type = value.getClass();
                type != Object.class && type != Record.class;
                type = type.getSuperclass()) {
            Field[] fields = type.getDeclaredFields();
            Arrays.sort(fields, Comparator.comparing(Field::getName));
            for (Field field : fields) {
                if (!Modifier.isStatic(field.getModifiers())
                        && !field.isSynthetic()
                        && !(field.trySetAccessible() && add(read(field, value), depth + 1))) {
                    return false;
                }
            }
        }
        return true;
    }

    private static @Nullable Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field was made accessible", e);
        }
    }

    private boolean add(char kind, byte[] bytes) {
        mark(kind, bytes.length);
        digest.update(bytes);
        return true;
    }

    private void mark(char kind, int length) {
        digest.update(ByteBuffer.allocate(6).putChar(kind).putInt(length).array());
    }
}
