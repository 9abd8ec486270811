package io.cacheport.documents;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.shard.codec.Codec;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.BaseStream;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stores maps, lists, sets and plain values so that they come back equal, which JSON would not do: it can't tell a
 * {@code Long} from an {@code Integer}. Stored bytes never name a class, so reading them makes only the types here.
 */
final class StoredObjects {
    private static final int DEEPEST = 100;

    /** The bytes of a tag and a length. Only a null item takes fewer. */
    private static final int LEAST_ITEM_BYTES = 5;

    private static final int NULL = -1;
    private static final int MAP = -2;
    private static final int LIST = -3;
    private static final int SET = -4;
    private static final int BYTES = -5;

    /** A type that is stored as text. A tag never changes its meaning, as a database may hold it. */
    private record Scalar<T>(int tag, Class<T> type, Function<T, String> print, Function<String, T> parse) {
        Scalar(int tag, Class<T> type, Function<String, T> parse) {
            this(tag, type, Object::toString, parse);
        }

        String text(Object value) {
            return print.apply(type.cast(value));
        }
    }

    @SuppressWarnings("JavaUtilDate") // what JDBC and older beans hand to a route
    private static final List<Scalar<?>> SCALARS = List.of(
            new Scalar<>(0, String.class, text -> text),
            new Scalar<>(1, Character.class, text -> text.charAt(0)),
            new Scalar<>(2, Boolean.class, Boolean::valueOf),
            new Scalar<>(3, Byte.class, Byte::valueOf),
            new Scalar<>(4, Short.class, Short::valueOf),
            new Scalar<>(5, Integer.class, Integer::valueOf),
            new Scalar<>(6, Long.class, Long::valueOf),
            new Scalar<>(7, Float.class, Float::valueOf),
            new Scalar<>(8, Double.class, Double::valueOf),
            new Scalar<>(9, BigInteger.class, BigInteger::new),
            new Scalar<>(10, BigDecimal.class, BigDecimal::new),
            new Scalar<>(11, UUID.class, UUID::fromString),
            new Scalar<>(12, Instant.class, Instant::parse),
            new Scalar<>(13, Duration.class, Duration::parse),
            new Scalar<>(14, LocalDate.class, LocalDate::parse),
            new Scalar<>(15, LocalTime.class, LocalTime::parse),
            new Scalar<>(16, LocalDateTime.class, LocalDateTime::parse),
            new Scalar<>(17, OffsetDateTime.class, OffsetDateTime::parse),
            new Scalar<>(18, ZonedDateTime.class, ZonedDateTime::parse),
            new Scalar<>(19, Date.class, date -> Long.toString(date.getTime()), text -> new Date(Long.parseLong(text))),
            new Scalar<>(
                    20,
                    java.sql.Date.class,
                    day -> Long.toString(day.getTime()),
                    text -> new java.sql.Date(Long.parseLong(text))),
            new Scalar<>(
                    21,
                    Timestamp.class,
                    time -> time.toInstant().toString(),
                    text -> Timestamp.from(Instant.parse(text))),
            new Scalar<>(22, Time.class, time -> Long.toString(time.getTime()), text -> new Time(Long.parseLong(text))),
            new Scalar<>(23, OffsetTime.class, OffsetTime::parse),
            new Scalar<>(24, Year.class, text -> Year.of(Integer.parseInt(text))),
            new Scalar<>(
                    25,
                    YearMonth.class,
                    month -> month.atDay(1).toString(),
                    text -> YearMonth.from(LocalDate.parse(text))),
            new Scalar<>(26, MonthDay.class, MonthDay::parse),
            new Scalar<>(27, Period.class, Period::parse));

    private static final Map<Class<?>, Scalar<?>> BY_TYPE =
            SCALARS.stream().collect(Collectors.toMap(Scalar::type, scalar -> scalar));
    private static final Map<Integer, Scalar<?>> BY_TAG =
            SCALARS.stream().collect(Collectors.toMap(Scalar::tag, scalar -> scalar));

    private final ObjectMapper mapper;
    private final DocumentSink sink;
    private final DataOutputStream out;

    private StoredObjects(ObjectMapper mapper, DocumentSink sink) {
        this.mapper = mapper;
        this.sink = sink;
        this.out = new DataOutputStream(new BufferedOutputStream(sink));
    }

    static void write(Object value, ObjectMapper mapper, DocumentSink sink) throws IOException {
        StoredObjects writer = new StoredObjects(mapper, sink);
        writer.write(value, 0);
        writer.out.flush();
    }

    /**
     * Returns a value of one of the stored types: a record or bean as a map, an array, iterator or stream as a list, an
     * enum as its name.
     */
    static @Nullable Object plain(@Nullable Object value, ObjectMapper mapper) {
        if (value == null || isPlain(value)) {
            return value;
        }
        if (value instanceof BaseStream<?, ?> stream) {
            return plain(stream.iterator(), mapper);
        }
        if (value instanceof Iterator<?> iterator) {
            List<@Nullable Object> items = new ArrayList<>();
            while (iterator.hasNext()) {
                items.add(iterator.next());
                Documents.checkSize((long) items.size() * LEAST_ITEM_BYTES);
            }
            return items;
        }
        return value instanceof Object[] array ? Arrays.asList(array) : converted(value, mapper);
    }

    private static boolean isPlain(Object value) {
        return BY_TYPE.containsKey(value.getClass())
                || value instanceof Map
                || value instanceof Collection
                || value instanceof byte[];
    }

    private static @Nullable Object converted(Object value, ObjectMapper mapper) {
        Object converted;
        try {
            converted = mapper.convertValue(value, Object.class);
        } catch (IllegalArgumentException e) {
            throw unwritable(value);
        }
        // Jackson leaves some values as they are, such as raw JSON.
        if (converted != null && !isPlain(converted)) {
            throw unwritable(value);
        }
        return converted;
    }

    private static Rejection unwritable(Object value) {
        return new Rejection(
                Code.MALFORMED,
                "Jackson can't write a " + value.getClass().getName() + "; save text, bytes, maps or lists");
    }

    private void write(@Nullable Object given, int depth) throws IOException {
        Object value = plain(given, mapper);
        if (depth == DEEPEST && (value instanceof Map || value instanceof Collection)) {
            throw new Rejection(Code.TOO_LARGE, "the document is nested more than 100 deep, or holds itself");
        }
        if (value == null) {
            out.writeByte(NULL);
        } else if (value instanceof Map<?, ?> map) {
            start(MAP, map.size());
            for (Map.Entry<?, ?> member : map.entrySet()) {
                write(member.getKey(), depth + 1);
                item(member.getValue(), depth);
            }
        } else if (value instanceof Collection<?> items) {
            start(items instanceof Set ? SET : LIST, items.size());
            for (Object item : items) {
                item(item, depth);
            }
        } else {
            Scalar<?> scalar = BY_TYPE.get(value.getClass());
            byte[] bytes = scalar == null ? (byte[]) value : Unicode.utf8(scalar.text(value), "the document");
            start(scalar == null ? BYTES : scalar.tag(), bytes.length);
            out.write(bytes);
        }
    }

    private void start(int tag, int size) throws IOException {
        out.writeByte(tag);
        out.writeInt(size);
    }

    private void item(@Nullable Object value, int depth) throws IOException {
        write(value, depth + 1);
        if (depth == 0) {
            out.flush();
            sink.endItem();
        }
    }

    static @Nullable Object read(byte[] stored) throws IOException {
        return read(new DataInputStream(new ByteArrayInputStream(stored)), new HashMap<>());
    }

    /** The rows of a list have the same few names, so {@code names} makes them share one string for each. */
    private static @Nullable Object read(DataInput in, Map<String, String> names) throws IOException {
        int tag = in.readByte();
        switch (tag) {
            case NULL -> {
                return null;
            }
            case MAP -> {
                Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
                for (int left = in.readInt(); left > 0; left--) {
                    Object name = read(in, names);
                    map.put(
                            name instanceof String text && names.size() < 1000
                                    ? names.computeIfAbsent(text, same -> same)
                                    : name,
                            read(in, names));
                }
                return map;
            }
            case LIST, SET -> {
                Collection<@Nullable Object> items = tag == SET ? new LinkedHashSet<>() : new ArrayList<>();
                for (int left = in.readInt(); left > 0; left--) {
                    items.add(read(in, names));
                }
                return items;
            }
            case BYTES -> {
                return Codec.BYTES.read(in);
            }
            default -> {
                Scalar<?> scalar = BY_TAG.get(tag);
                if (scalar == null) {
                    throw new IOException("A document has a value with the unknown tag " + tag);
                }
                return scalar.parse().apply(Codec.TEXT.read(in));
            }
        }
    }
}
