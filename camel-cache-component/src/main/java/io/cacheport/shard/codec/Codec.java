package io.cacheport.shard.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The form of one type of value as bytes. Each form that is sent over the network by itself is {@link #versioned}.
 *
 * @param <T> the type
 */
public final class Codec<T> {
    /**
     * The version of the wire. Raise the number when a wire form changes. The stored version is added, as the wire
     * carries stored forms too.
     */
    public static final byte VERSION = 2 + StoredCodecs.VERSION;

    /** Text of any length. */
    public static final Codec<String> TEXT = bytes(text -> text.getBytes(UTF_8), utf8 -> new String(utf8, UTF_8));

    /** An array of bytes. */
    public static final Codec<byte[]> BYTES = bytes(bytes -> bytes, bytes -> bytes);

    static final Codec<Integer> INT = of(DataOutput::writeInt, DataInput::readInt);

    /** A number of eight bytes. */
    public static final Codec<Long> LONG = of(DataOutput::writeLong, DataInput::readLong);

    /** Writes one value. */
    public interface Writer<T> {
        /** Writes the value. */
        void write(DataOutput out, T value) throws IOException;
    }

    /** Reads one value. */
    public interface Reader<T> {
        /** Reads the value. */
        T read(DataInput in) throws IOException;
    }

    /** One record of a sealed type, and its form. */
    public record Case<C>(Class<C> type, Writer<C> writer, Reader<C> reader) {
        /** A record with no components. */
        public Case(Class<C> type, Supplier<C> only) {
            this(type, (out, value) -> {}, in -> only.get());
        }

        void write(DataOutput out, Object value) throws IOException {
            writer.write(out, type.cast(value));
        }
    }

    private final Writer<T> writer;
    private final Reader<T> reader;

    private Codec(Writer<T> writer, Reader<T> reader) {
        this.writer = writer;
        this.reader = reader;
    }

    /** Returns the case of a record with one component. */
    static <C, V> Case<C> single(Class<C> type, Codec<V> codec, Function<C, V> get, Function<V, C> make) {
        return new Case<>(type, (out, value) -> codec.write(out, get.apply(value)), in -> make.apply(codec.read(in)));
    }

    /** Returns the form that these write and read. */
    public static <T> Codec<T> of(Writer<T> writer, Reader<T> reader) {
        return new Codec<>(writer, reader);
    }

    /** Returns the form of a value that is an array of bytes. */
    public static <T> Codec<T> bytes(Function<T, byte[]> toBytes, Function<byte[], T> fromBytes) {
        return of(
                (out, value) -> {
                    byte[] bytes = toBytes.apply(value);
                    out.writeInt(bytes.length);
                    out.write(bytes);
                },
                in -> {
                    byte[] bytes = new byte[in.readInt()];
                    in.readFully(bytes);
                    return fromBytes.apply(bytes);
                });
    }

    /** Returns a form for the wire alone, which depends on the order of the constants. */
    @SuppressWarnings("EnumOrdinal") // the version stands for the order
    static <E extends Enum<E>> Codec<E> constant(E[] constants) {
        return of((out, constant) -> out.writeByte(constant.ordinal()), in -> constants[in.readByte()]);
    }

    /** Returns the form of an enum whose constants have these tags. It fails at once if a constant has none. */
    static <E extends Enum<E>> Codec<E> taggedConstant(Class<E> type, Map<Integer, E> byTag) {
        Map<E, Integer> tags = new EnumMap<>(type);
        byTag.forEach((tag, constant) -> tags.put(constant, tag));
        for (E constant : type.getEnumConstants()) {
            if (!tags.containsKey(constant)) {
                throw new IllegalStateException(type + " has no tag for " + constant.name());
            }
        }
        return of((out, constant) -> out.writeByte(requireNonNull(tags.get(constant))), in -> readTag(in, type, byTag));
    }

    /** Returns the form of a sealed type for the wire alone, which depends on the order of the cases. */
    public static <T> Codec<T> sealed(Class<T> type, List<Case<? extends T>> cases) {
        Map<Integer, Case<? extends T>> byTag = new HashMap<>();
        cases.forEach(each -> byTag.put(byTag.size(), each));
        return tagged(type, byTag);
    }

    /** Returns the form of a sealed type whose records have these tags. It fails at once if a record has none. */
    static <T> Codec<T> tagged(Class<T> type, Map<Integer, Case<? extends T>> byTag) {
        Map<Class<?>, Integer> tags = new HashMap<>();
        byTag.forEach((tag, each) -> tags.put(each.type(), tag));
        checkCovered(type, tags.keySet());
        return of(
                (out, value) -> {
                    int tag = requireNonNull(tags.get(value.getClass()));
                    out.writeByte(tag);
                    requireNonNull(byTag.get(tag)).write(out, value);
                },
                in -> readTag(in, type, byTag).reader().read(in));
    }

    private static <V> V readTag(DataInput in, Class<?> type, Map<Integer, V> byTag) throws IOException {
        int tag = in.readByte();
        V meant = byTag.get(tag);
        if (meant == null) {
            throw new IOException("no " + type.getSimpleName() + " has the tag " + tag);
        }
        return meant;
    }

    private static void checkCovered(Class<?> type, Set<Class<?>> covered) {
        if (type.isSealed()) {
            Stream.of(type.getPermittedSubclasses()).forEach(subtype -> checkCovered(subtype, covered));
        } else if (!covered.contains(type)) {
            throw new IllegalStateException(type + " has no form");
        }
    }

    /** Returns the form of a list of these. */
    public Codec<List<T>> list() {
        return of(
                (out, list) -> {
                    out.writeInt(list.size());
                    for (T item : list) {
                        write(out, item);
                    }
                },
                in -> {
                    int size = in.readInt();
                    List<T> list = size == 0 ? List.of() : new ArrayList<>(size);
                    for (int i = 0; i < size; i++) {
                        list.add(read(in));
                    }
                    return list;
                });
    }

    /** Returns the form of a map from these to some values. The order of its entries is not kept. */
    public <V> Codec<Map<T, V>> mapTo(Codec<V> values) {
        return of(
                (out, map) -> {
                    out.writeInt(map.size());
                    for (Map.Entry<T, V> entry : map.entrySet()) {
                        write(out, entry.getKey());
                        values.write(out, entry.getValue());
                    }
                },
                in -> {
                    Map<T, V> map = new HashMap<>();
                    for (int left = in.readInt(); left > 0; left--) {
                        map.put(read(in), values.read(in));
                    }
                    return map;
                });
    }

    /** Returns this form with the version before it. */
    public Codec<T> versioned() {
        return of(
                (out, value) -> {
                    out.writeByte(VERSION);
                    write(out, value);
                },
                in -> {
                    int version = in.readByte();
                    if (version != VERSION) {
                        throw new IOException("Another server speaks version " + version
                                + " of Cacheport's forms, and this one version " + VERSION
                                + "; stop all servers, and start them with one release");
                    }
                    return read(in);
                });
    }

    /** Writes a value. */
    public void write(DataOutput out, T value) throws IOException {
        writer.write(out, value);
    }

    /** Reads a value. */
    public T read(DataInput in) throws IOException {
        return reader.read(in);
    }

    /** Writes a value that may be absent. */
    public void writeOptional(DataOutput out, @Nullable T value) throws IOException {
        out.writeBoolean(value != null);
        if (value != null) {
            write(out, value);
        }
    }

    /** Reads a value that may be absent. */
    public @Nullable T readOptional(DataInput in) throws IOException {
        return in.readBoolean() ? read(in) : null;
    }
}
