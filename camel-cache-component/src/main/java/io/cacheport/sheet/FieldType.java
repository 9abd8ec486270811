package io.cacheport.sheet;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.value.Addresses;
import io.cacheport.value.Dates;
import io.cacheport.value.Json;
import io.cacheport.value.Numbers;
import io.cacheport.value.TimeFormat;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import io.cacheport.value.Xml;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The type of a field.
 *
 * <p>Every value is stored as the text that a reply shows, so that answering is copying. A type reads input into that
 * text, gives it back as a Java object, and compares it as a key without parsing it.
 */
public enum FieldType {
    /** Text, kept and compared exactly as sent. */
    STRING(Shape.TEXT, text -> text, text -> text),
    /** True or false. */
    BOOLEAN(Shape.LITERAL, FieldType::truth, Boolean::valueOf),
    /** A 16-bit integer. */
    SHORT(
            Shape.PLAIN_NUMBER,
            text -> Numbers.integer(text, Short.MIN_VALUE, Short.MAX_VALUE, "a short"),
            Short::valueOf),
    /** A 32-bit integer. */
    INT(
            Shape.PLAIN_NUMBER,
            text -> Numbers.integer(text, Integer.MIN_VALUE, Integer.MAX_VALUE, "an int"),
            Integer::valueOf),
    /** A 64-bit integer. */
    LONG(Shape.PLAIN_NUMBER, text -> Numbers.integer(text, Long.MIN_VALUE, Long.MAX_VALUE, "a long"), Long::valueOf),
    /** A 32-bit binary floating-point number. */
    FLOAT(Shape.FLOATING_NUMBER, Numbers::singlePrecision, Float::valueOf),
    /** A 64-bit binary floating-point number. */
    DOUBLE(Shape.FLOATING_NUMBER, Numbers::doublePrecision, Double::valueOf),
    /** An exact number that keeps its digits and scale. */
    DECIMAL(Shape.PLAIN_NUMBER, Numbers::decimal, BigDecimal::new),
    /** A day, with no time or zone. */
    DATE(Shape.TEXT, text -> Dates.date(text, TimeFormat.NONE), LocalDate::parse),
    /** An instant, answered in UTC. */
    TIMESTAMP(Shape.TEXT, text -> Dates.timestamp(text, TimeFormat.NONE), Instant::parse),
    /** Any JSON value. For data fields. */
    JSON(Shape.LITERAL, Json::compact, Json::toJava),
    /** Well-formed XML content. For data fields. */
    XML(Shape.TEXT, Xml::fragment, text -> text),
    /** An IPv4 or IPv6 address or network. */
    IP(Shape.ADDRESS, Addresses::read, text -> text);

    private enum Shape {
        TEXT,
        ADDRESS,
        LITERAL,
        PLAIN_NUMBER,
        FLOATING_NUMBER
    }

    private final Shape shape;

    @SuppressWarnings("ImmutableEnumChecker") // a function with no state
    private final UnaryOperator<String> reader;

    @SuppressWarnings("ImmutableEnumChecker") // a function with no state
    private final Function<String, Object> toJava;

    FieldType(Shape shape, UnaryOperator<String> reader, Function<String, Object> toJava) {
        this.shape = shape;
        this.reader = reader;
        this.toJava = toJava;
    }

    String read(String text) {
        return reader.apply(text);
    }

    /** An integer with few enough digits can't overflow. */
    boolean isStoredForm(byte[] ascii, int from, int to) {
        int longest = switch (this) {
            case SHORT -> 4;
            case INT -> 9;
            case LONG -> 18;
            case DECIMAL -> 100;
            default -> 0;
        };
        return to - from <= longest && Numbers.isPlain(ascii, from, to, this == DECIMAL);
    }

    /** Returns stored text as the Java value of this type: an {@code Integer}, a {@code LocalDate}, and so on. */
    public Object toJava(String stored) {
        return toJava.apply(stored);
    }

    /** Does as {@link #toJava(String)} for text in UTF-8, and makes no string of a short number. */
    public Object toJava(byte[] stored, int from, int to) {
        if (shape == Shape.PLAIN_NUMBER && to - from <= Numbers.DIGITS_IN_A_LONG) {
            long digits = Numbers.unscaled(stored, from, to);
            return switch (this) {
                case SHORT -> Short.valueOf((short) digits);
                case INT -> Integer.valueOf((int) digits);
                case LONG -> Long.valueOf(digits);
                default -> BigDecimal.valueOf(digits, Numbers.scale(stored, from, to));
            };
        }
        String text = new String(stored, from, to - from, UTF_8);
        return this == STRING ? text : toJava(text);
    }

    /** Returns stored text as a JSON value. */
    public String toJson(String stored) {
        return isText() ? Json.quote(stored) : stored;
    }

    /** Whether JSON shows the stored text in quotes. If not, the text is JSON already. */
    public boolean isText() {
        return shape == Shape.TEXT || shape == Shape.ADDRESS;
    }

    /** Whether the values are numbers. */
    public boolean isNumber() {
        return shape == Shape.PLAIN_NUMBER || shape == Shape.FLOATING_NUMBER;
    }

    /** Returns the end of the part of a stored value, in UTF-8, that counts when keys are compared. */
    public int keyEnd(byte[] stored, int from, int to) {
        return switch (this) {
            case DECIMAL -> Numbers.significantEnd(stored, from, to);
            case TIMESTAMP -> to - 1; // without its Z, a whole second sorts before its fractions
            default -> to;
        };
    }

    /** Compares two stored values in UTF-8, each cut at its {@link #keyEnd}. */
    public int compare(byte[] a, int aFrom, int aTo, byte[] b, int bFrom, int bTo) {
        return switch (shape) {
            case TEXT, LITERAL -> Arrays.compareUnsigned(a, aFrom, aTo, b, bFrom, bTo);
            case ADDRESS -> Addresses.compare(a, aFrom, aTo, b, bFrom, bTo);
            case PLAIN_NUMBER -> Numbers.compare(a, aFrom, aTo, b, bFrom, bTo);
            case FLOATING_NUMBER -> Double.compare(floating(a, aFrom, aTo), floating(b, bFrom, bTo));
        };
    }

    /**
     * Returns a number that is lower only for a value that {@link #compare} finds lower. Its high bits say most.
     *
     * @param shared how many bytes all the values in question start with alike
     */
    public long abbreviate(byte[] stored, int from, int to, int shared) {
        return switch (shape) {
            case TEXT, LITERAL -> {
                long word = 0;
                for (int i = 0; i < Long.BYTES; i++) {
                    word = word << 8 | (i < to - from - shared ? stored[from + shared + i] & 0xff : 0);
                }
                yield word ^ Long.MIN_VALUE;
            }
            case PLAIN_NUMBER -> Numbers.abbreviate(stored, from, to);
            case ADDRESS, FLOATING_NUMBER -> 0;
        };
    }

    private static double floating(byte[] stored, int from, int to) {
        return Double.parseDouble(new String(stored, from, to - from, US_ASCII));
    }

    private static String truth(String text) {
        return switch (Words.fold(text)) {
            case "true", "t", "yes", "y", "1" -> "true";
            case "false", "f", "no", "n", "0" -> "false";
            default -> throw ValueException.expected("true or false", text);
        };
    }

    @Override
    public String toString() {
        return Words.of(this);
    }
}
