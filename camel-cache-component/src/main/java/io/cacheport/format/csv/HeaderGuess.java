package io.cacheport.format.csv;

import io.cacheport.format.common.FirstRow;
import io.cacheport.value.Addresses;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Tells whether the first row of a table that has no sheet is its header.
 *
 * <p>A number or an address in that row makes it an entry, and a word above a column of those makes it a header. The
 * verdict is only likely if another column contradicts it. Without either sign the verdict is only likely too: the row
 * is then an entry, which loses nothing, unless something sets it apart from the rows below.
 */
final class HeaderGuess {
    private static final int ROWS_COMPARED = 200;
    private static final Pattern NUMBER_OR_TIME = Pattern.compile("[-+]?\\d[-+\\d.,/:TZ\\s]*");
    private static final Pattern YEAR = Pattern.compile("(19|20)\\d\\d");
    private static final Pattern PERIOD = Pattern.compile("(19|20)\\d\\d[-/]\\d\\d?([-/]\\d\\d?)?");
    private static final Pattern NO_VALUE = Pattern.compile("(?i)|#?n[/.]?a\\.?|null|none|nan|\\\\N|-+|\\?");
    private static final Pattern USUAL_NAME = Pattern.compile(
            "(.*[ _])?(id|key|code|name|value|description|label|title|type|category|status|sku|country|city|region|currency|email)");

    /** How a cell looks. */
    private enum Shape {
        NONE,
        VALUE,
        /** Years, months and days may name columns. */
        YEAR,
        PERIOD,
        WITH_DIGITS,
        WITH_AT_SIGN,
        UPPER_CASE,
        LOWER_CASE,
        MIXED_CASE;

        static Shape of(String cell) {
            if (NO_VALUE.matcher(cell).matches()) {
                return NONE;
            }
            if (NUMBER_OR_TIME.matcher(cell).matches()) {
                return HeaderGuess.YEAR.matcher(cell).matches()
                        ? YEAR
                        : HeaderGuess.PERIOD.matcher(cell).matches() ? PERIOD : VALUE;
            }
            if (isAddress(cell)) {
                return VALUE;
            }
            if (cell.contains("@") || cell.chars().anyMatch(Character::isDigit)) {
                return cell.contains("@") ? WITH_AT_SIGN : WITH_DIGITS;
            }
            return cell.codePoints().noneMatch(Character::isUpperCase)
                    ? LOWER_CASE
                    : cell.codePoints().noneMatch(Character::isLowerCase) ? UPPER_CASE : MIXED_CASE;
        }

        boolean isValue() {
            return this == VALUE || this == YEAR || this == PERIOD;
        }
    }

    /** A cell of the first row, and what is below it. */
    private record Column(String top, Shape shape, List<String> below, Set<Shape> shapesBelow) {
        static Column of(String top, List<String> below) {
            return new Column(
                    top,
                    Shape.of(top),
                    below,
                    below.stream()
                            .map(Shape::of)
                            .filter(shape -> shape != Shape.NONE)
                            .collect(Collectors.toSet()));
        }

        boolean startsWithValue() {
            return shape == Shape.VALUE
                    || (shape == Shape.PERIOD && (shapesBelow.isEmpty() || shapesBelow.contains(shape)));
        }

        boolean hasWordAboveValues() {
            return standsOut() && !shape.isValue() && shapesBelow.stream().allMatch(Shape::isValue);
        }

        boolean standsOut() {
            return shape != Shape.NONE && !shapesBelow.isEmpty() && !shapesBelow.contains(shape);
        }

        boolean startsWithCodeLikeThoseBelow() {
            return shapesBelow.contains(shape)
                    && shape != Shape.LOWER_CASE
                    && shape != Shape.MIXED_CASE
                    && !hasNameOnTop();
        }

        boolean hasNameOnTop() {
            return USUAL_NAME.matcher(Words.fold(top)).matches() && !below.contains(top);
        }
    }

    private HeaderGuess() {}

    /** Takes the rows of a table from below its title, if it has one. */
    static FirstRow of(List<List<String>> table, boolean hasTitle) {
        if (table.isEmpty()
                || table.stream()
                        .anyMatch(row -> CsvSample.width(row) > table.get(0).size())) {
            return FirstRow.ENTRY;
        }
        List<Column> columns = columns(table);
        if (columns.stream().anyMatch(Column::startsWithValue)) {
            return columns.stream().anyMatch(column -> column.hasWordAboveValues() || column.hasNameOnTop())
                    ? FirstRow.LIKELY_ENTRY
                    : FirstRow.ENTRY;
        }
        if (columns.stream().anyMatch(Column::hasWordAboveValues)) {
            return columns.stream().anyMatch(Column::startsWithCodeLikeThoseBelow)
                    ? FirstRow.LIKELY_HEADER
                    : FirstRow.HEADER;
        }
        Column last = columns.get(columns.size() - 1);
        if (last.top.isEmpty() && last.below.stream().anyMatch(cell -> !cell.isEmpty())) {
            return FirstRow.LIKELY_ENTRY; // a header would name that column
        }
        boolean isApart = hasTitle || columns.stream().anyMatch(column -> column.standsOut() || column.hasNameOnTop());
        return isApart ? FirstRow.LIKELY_HEADER : FirstRow.LIKELY_ENTRY;
    }

    /** Whether the first of some rows is a header by a sign that an entry hardly ever has. */
    static boolean isPlainHeader(List<List<String>> table) {
        FirstRow guess = of(table, false);
        return guess == FirstRow.HEADER
                || (guess == FirstRow.LIKELY_HEADER && columns(table).stream().anyMatch(Column::hasNameOnTop));
    }

    private static List<Column> columns(List<List<String>> table) {
        List<String> first = table.get(0);
        List<List<String>> rows = table.stream()
                .filter(row -> !row.equals(first))
                .limit(ROWS_COMPARED)
                .toList();
        return IntStream.range(0, first.size())
                .mapToObj(at -> Column.of(
                        first.get(at).strip(),
                        rows.stream()
                                .filter(row -> at < row.size())
                                .map(row -> row.get(at).strip())
                                .toList()))
                .toList();
    }

    private static boolean isAddress(String cell) {
        try {
            return cell.contains(":") && !Addresses.read(cell).isEmpty();
        } catch (ValueException e) {
            return false;
        }
    }
}
