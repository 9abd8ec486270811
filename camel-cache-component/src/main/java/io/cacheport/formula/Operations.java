package io.cacheport.formula;

import io.cacheport.formula.Formula.Term;
import io.cacheport.value.Dates;
import io.cacheport.value.Numbers;
import io.cacheport.value.TimeFormat;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What the operators and functions of an expression do. Values are decimals, text, booleans, dates, timestamps and
 * null. Arithmetic is exact, but for a quotient that does not end, and every result is held to the limits of a value.
 */
final class Operations {
    static final String FUNCTIONS = "COALESCE, IF, NOT, MIN, MAX, SUM, ABS, ROUND, FLOOR, CEILING, STR_LENGTH,"
            + " STR_UPPER, STR_LOWER, STR_TRIM, STR_CONTAINS, STR_STARTS_WITH and STR_ENDS_WITH";

    private static final int LONGEST_TEXT = 1 << 20;
    private static final BigDecimal MOST_PLACES = BigDecimal.valueOf(1000);

    private Operations() {}

    /** Returns the operation with this name over operands that the parser has counted, or null if there is none. */
    static @Nullable Term of(String name, List<Term> terms) {
        boolean prefix = terms.size() == 1;
        return switch (name) {
            case "+" -> prefix ? unary(terms, Operations::number) : binary(terms, Operations::plus);
            case "-" -> prefix ? unary(terms, a -> number(a).negate()) : arithmetic(terms, BigDecimal::subtract);
            case "*" -> arithmetic(terms, BigDecimal::multiply);
            case "/" -> arithmetic(terms, (a, b) -> a.divide(divisor(b), MathContext.DECIMAL128));
            case "%" -> arithmetic(terms, (a, b) -> a.remainder(divisor(b)));
            case "=", "==" -> binary(terms, Operations::same);
            case "!=", "<>" -> binary(terms, (a, b) -> !same(a, b));
            case "<" -> comparison(terms, order -> order < 0);
            case "<=" -> comparison(terms, order -> order <= 0);
            case ">" -> comparison(terms, order -> order > 0);
            case ">=" -> comparison(terms, order -> order >= 0);
            case "&&" -> choice(terms.get(0), unary(terms.subList(1, 2), Operations::truth), (given, stored) -> false);
            case "||" -> choice(terms.get(0), (given, stored) -> true, unary(terms.subList(1, 2), Operations::truth));
            case "!", "NOT" -> unary(terms, a -> !truth(a));
            case "IF" -> choice(terms.get(0), terms.get(1), terms.get(2));
            case "COALESCE" -> terms.stream().reduce(Operations::orElse).orElse(null);
            case "MIN" -> fold(terms, (a, b) -> compare(a, b) <= 0 ? a : b);
            case "MAX" -> fold(terms, (a, b) -> compare(a, b) >= 0 ? a : b);
            case "SUM" -> fold(terms, (a, b) -> Numbers.withinLimits(number(a).add(number(b))));
            case "ABS" -> unary(terms, a -> number(a).abs());
            case "ROUND" -> arithmetic(terms, Operations::round);
            case "FLOOR" -> unary(terms, a -> number(a).setScale(0, RoundingMode.FLOOR));
            case "CEILING" -> unary(terms, a -> number(a).setScale(0, RoundingMode.CEILING));
            case "STR_LENGTH" ->
                unary(terms, a -> BigDecimal.valueOf(text(a).codePoints().count()));
            case "STR_UPPER" -> unary(terms, a -> text(a).toUpperCase(Locale.ROOT));
            case "STR_LOWER" -> unary(terms, a -> text(a).toLowerCase(Locale.ROOT));
            case "STR_TRIM" -> unary(terms, a -> text(a).strip());
            case "STR_CONTAINS" -> binary(terms, (a, b) -> text(a).contains(text(b)));
            case "STR_STARTS_WITH" -> binary(terms, (a, b) -> text(a).startsWith(text(b)));
            case "STR_ENDS_WITH" -> binary(terms, (a, b) -> text(a).endsWith(text(b)));
            default -> null;
        };
    }

    static String text(@Nullable Object value) {
        if (value == null) {
            throw onNull();
        }
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }

    private static Term unary(List<Term> terms, Function<@Nullable Object, Object> operation) {
        Term only = terms.get(0);
        return (given, stored) -> operation.apply(only.evaluate(given, stored));
    }

    private static Term binary(
            List<Term> terms, BiFunction<@Nullable Object, @Nullable Object, @Nullable Object> operation) {
        Term left = terms.get(0);
        Term right = terms.get(1);
        return (given, stored) -> operation.apply(left.evaluate(given, stored), right.evaluate(given, stored));
    }

    private static @Nullable Term fold(
            List<Term> terms, BiFunction<@Nullable Object, @Nullable Object, @Nullable Object> operation) {
        return terms.stream().reduce((a, b) -> binary(List.of(a, b), operation)).orElse(null);
    }

    private static Term arithmetic(List<Term> terms, BinaryOperator<BigDecimal> operation) {
        return binary(terms, (a, b) -> Numbers.withinLimits(operation.apply(number(a), number(b))));
    }

    private static Term comparison(List<Term> terms, IntPredicate test) {
        return binary(terms, (a, b) -> test.test(compare(a, b)));
    }

    private static Term choice(Term test, Term then, Term otherwise) {
        return (given, stored) -> (truth(test.evaluate(given, stored)) ? then : otherwise).evaluate(given, stored);
    }

    private static Term orElse(Term first, Term second) {
        return (given, stored) -> {
            Object value = first.evaluate(given, stored);
            return value != null ? value : second.evaluate(given, stored);
        };
    }

    private static Object plus(@Nullable Object a, @Nullable Object b) {
        if (!(a instanceof String || b instanceof String)) {
            return Numbers.withinLimits(number(a).add(number(b)));
        }
        String joined = text(a) + text(b);
        if (joined.length() > LONGEST_TEXT) {
            throw ValueException.tooLarge("would be text of more than 1,048,576 characters");
        }
        return joined;
    }

    private static BigDecimal round(BigDecimal number, BigDecimal places) {
        if (places.abs().compareTo(MOST_PLACES) > 0
                || places.stripTrailingZeros().scale() > 0) {
            throw ValueException.invalid("can't be rounded to " + places + " places");
        }
        return number.setScale(places.intValue(), RoundingMode.HALF_UP);
    }

    private static BigDecimal divisor(BigDecimal number) {
        if (number.signum() == 0) {
            throw ValueException.invalid("divides by zero");
        }
        return number;
    }

    private static boolean same(@Nullable Object a, @Nullable Object b) {
        return a == null ? b == null : b != null && compare(a, b) == 0;
    }

    private static int compare(@Nullable Object a, @Nullable Object b) {
        if (a instanceof BigDecimal || b instanceof BigDecimal) {
            return number(a).compareTo(number(b));
        }
        if (a instanceof Instant || b instanceof Instant) {
            return Instant.parse(Dates.timestamp(text(a), TimeFormat.NONE))
                    .compareTo(Instant.parse(Dates.timestamp(text(b), TimeFormat.NONE)));
        }
        if (a instanceof LocalDate || b instanceof LocalDate) {
            return Dates.date(text(a), TimeFormat.NONE).compareTo(Dates.date(text(b), TimeFormat.NONE));
        }
        return text(a).compareTo(text(b));
    }

    private static BigDecimal number(@Nullable Object value) {
        if (value instanceof BigDecimal number) {
            return number;
        }
        throw ValueException.invalid("needs a number, but got " + Words.quote(text(value)));
    }

    private static boolean truth(@Nullable Object value) {
        if (value instanceof Boolean truth) {
            return truth;
        }
        throw ValueException.invalid("needs true or false, but got " + Words.quote(text(value)));
    }

    private static ValueException onNull() {
        return ValueException.invalid(
                "works on null; give every field that it uses, or write a default such as COALESCE(_cacheValue, 0)");
    }
}
