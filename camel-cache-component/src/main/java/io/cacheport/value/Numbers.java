package io.cacheport.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Reads numbers into their stored text, and compares that text without parsing it. */
public final class Numbers {
    /** How many digits always fit a {@code long}. */
    public static final int DIGITS_IN_A_LONG = 18;

    private static final int MAX_DIGITS = 1000;
    private static final int MAX_EXPONENT = 1000;

    /** The longest that a number within both limits can be when it is written out, with room for a sign and a point. */
    static final int MAX_LENGTH = MAX_DIGITS + MAX_EXPONENT + 10;

    private static final Pattern SPELLING = Pattern.compile("[-+]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][-+]?+\\d++)?+");

    private Numbers() {}

    public static String integer(String text, long min, long max, String expected) {

        BigDecimal number = parse(text, expected).stripTrailingZeros();
        if (number.scale() > 0) {
            throw ValueException.expected(expected, text);
        }
        if (number.compareTo(BigDecimal.valueOf(min)) < 0 || number.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw ValueException.expected(expected + " from " + min + " to " + max, text);
        }
        return Long.toString(number.longValue());
    }

    public static String decimal(String text) {
        return parse(text, "a decimal").toPlainString();
    }

    // Jackson prints the shortest digits on every JDK. Double.toString changed in 19, and servers must agree on keys.
    public static String singlePrecision(String text) {
        float number = Float.parseFloat(parse(text, "a float").toString());
        if (Float.isInfinite(number)) {
            throw ValueException.expected("a float, at most " + Float.MAX_VALUE, text);
        }
        return NumberOutput.toString(number + 0.0f, true);
    }

    public static String doublePrecision(String text) {
        double number = Double.parseDouble(parse(text, "a double").toString());
        if (Double.isInfinite(number)) {
            throw ValueException.expected("a double, at most " + Double.MAX_VALUE, text);
        }
        return NumberOutput.toString(number + 0.0, true);
    }

    private static BigDecimal parse(String text, String expected) {
        String spelled = text.strip();
        try {
            if (spelled.length() <= MAX_LENGTH) {
                return withinLimits(new BigDecimal(spelled));
            }
        } catch (NumberFormatException e) {
            // Either not a number, or one whose exponent overflows an int: the spelling tells which.
        }
        throw SPELLING.matcher(spelled).matches() ? pastLimits() : ValueException.expected(expected, text);
    }

    public static BigDecimal withinLimits(BigDecimal number) {
        long exponent = (long) number.precision() - number.scale() - 1;
        if (Math.abs(exponent) > MAX_EXPONENT) {
            throw pastLimits();
        }
        // 1E+1000 is within the limits, so it must also be read back once it has been written out.
        if (number.precision() > MAX_DIGITS
                && (number.scale() != 0 || number.stripTrailingZeros().precision() > MAX_DIGITS)) {
            throw pastLimits();
        }
        return number;
    }

    private static ValueException pastLimits() {
        return ValueException.tooLarge("has more than 1,000 digits, or an exponent past 1,000 either way");
    }

    /** Whether the text is already as it would be stored. Anything doubtful, such as {@code -0.5}, is not. */
    public static boolean isPlain(byte[] text, int from, int to, boolean mayHaveFraction) {
        int first = to > from && text[from] == '-' ? from + 1 : from;
        int point = to;
        for (int i = first; i < to; i++) {
            if (text[i] == '.' && mayHaveFraction && point == to) {
                point = i;
            } else if (text[i] < '0' || text[i] > '9') {
                return false;
            }
        }
        return point > first && point != to - 1 && (text[first] != '0' || point == from + 1);
    }

    /** Returns where a stored decimal ends once the zeros that do not change its value are left off. */
    public static int significantEnd(byte[] text, int from, int to) {
        int point = wholeEnd(text, from, to);
        int end = to;
        while (end > point && (text[end - 1] == '0' || end - 1 == point)) {
            end--;
        }
        return end;
    }

    /** Compares two stored numbers that have no exponent and no spare zeros. */
    public static int compare(byte[] a, int aFrom, int aTo, byte[] b, int bFrom, int bTo) {
        boolean negative = a[aFrom] == '-';
        if (negative != (b[bFrom] == '-')) {
            return negative ? -1 : 1;
        }
        int longer = (wholeEnd(a, aFrom, aTo) - aFrom) - (wholeEnd(b, bFrom, bTo) - bFrom);
        int magnitude = longer != 0 ? longer : Arrays.compare(a, aFrom, aTo, b, bFrom, bTo);
        return negative ? -magnitude : magnitude;
    }

    /** Returns a number that never falls as a stored one rises: the length of its whole part, then its first 14 characters. */
    public static long abbreviate(byte[] text, int from, int to) {
        boolean negative = text[from] == '-';
        int start = negative ? from + 1 : from;
        long word = Math.min(wholeEnd(text, from, to) - start, Byte.MAX_VALUE);
        int end = word == Byte.MAX_VALUE ? start : to;
        for (int at = start; at < start + 14; at++) {
            word = word << 4 | (at < end ? text[at] & 0xf : 0);
        }
        return negative ? -word : word;
    }

    /** Returns a stored number that has no exponent, and at most {@link #DIGITS_IN_A_LONG} digits, without its point. */
    public static long unscaled(byte[] text, int from, int to) {
        long digits = 0;
        for (int at = from; at < to; at++) {
            digits = text[at] >= '0' ? digits * 10 + (text[at] - '0') : digits;
        }
        return text[from] == '-' ? -digits : digits;
    }

    /** Returns how many digits follow the point of a stored number that has no exponent. */
    public static int scale(byte[] text, int from, int to) {
        return Math.max(to - wholeEnd(text, from, to) - 1, 0);
    }

    private static int wholeEnd(byte[] text, int from, int to) {
        int at = from;
        while (at < to && text[at] != '.') {
            at++;
        }
        return at;
    }
}
