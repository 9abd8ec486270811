package io.cacheport.format.csv;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.NodePath;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the header of a table: of its first rows, under each separator, the one that names the most of a sheet's
 * fields.
 *
 * <p>Where other columns are allowed, a title such as {@code Country,All} can name as many as the header, and so can a
 * row of data. A later row then wins only if it is plainly the header, and where that is in doubt, the message is
 * rejected.
 */
final class HeaderSearch {
    /** The most columns that a spreadsheet has. */
    static final int MOST_COLUMNS = 16_384;

    /** How many unparsable lines to skip. A title need not be valid CSV, and may have a stray quote. */
    private static final int BROKEN_TITLES = 5;

    static final int MOST_ROWS = 200;
    static final int LONGEST_CELL = 64 << 10;
    private static final String SEPARATORS = ",;\t|";
    private static final Pattern NUMBER_OR_DATE = Pattern.compile("\\s*[-+]?\\d[-\\d.,/:\\s]*");

    /**
     * A row that names a field.
     *
     * @param known the columns that name a field
     * @param block how many runs of blank lines are above it
     */
    private record Candidate(
            CsvHeader header, List<Integer> known, boolean hasKey, boolean isExact, int block, boolean startsBlock) {
        long width() {
            long width = 0;
            for (String name : header.names()) {
                width += name.isBlank() || name.equals(Escapes.COLUMN) ? 0 : 1;
            }
            return width;
        }

        boolean hasValues() {
            return header.names().stream()
                    .anyMatch(name -> NUMBER_OR_DATE.matcher(name).matches());
        }

        /** Whether the row names the key and has several cells. One cell alone could be a title. */
        boolean isFull() {
            return hasKey && width() > 1;
        }
    }

    private final RequestBuilder request;
    private final Sheet sheet;
    private final Body body;
    private @Nullable Candidate best;
    private boolean isCertain;

    private HeaderSearch(RequestBuilder request, Body body) {
        this.request = request;
        this.sheet = request.sheet();
        this.body = body;
    }

    /**
     * Finds the header, if any row names a field or the sheet names the columns.
     *
     * @param usual the separator to take where none does better
     * @throws Rejection if it is unclear which row is the header
     */
    static @Nullable CsvHeader find(RequestBuilder request, Body body, char usual) throws IOException {
        HeaderSearch search = new HeaderSearch(request, body);
        if (body.isPairs()) {
            return new CsvHeader(0, search.dialect(',', false), search.pairNames(), List.of(), false);
        }
        for (char separator : separators(body, usual).toCharArray()) {
            int skipped = search.best != null && search.best.isFull() && request.takesOtherFields() ? -1 : 0;
            for (int tries = 0; tries < BROKEN_TITLES && skipped >= 0 && !search.isCertain; tries++) {
                skipped = search.scan(separator, skipped);
            }
        }
        return search.result(usual);
    }

    /** Returns the columns of properties: the fields that ask for a name and a value, or else the only ones there are. */
    private List<String> pairNames() {
        if (sheet.input().columns().size() == 2) {
            return sheet.input().columns();
        }
        List<Field> data = sheet.dataFields().stream()
                .filter(field -> field.compute() == null)
                .toList();
        return List.of(pairName(NodePath.OWN_NAME, sheet.keyFields(), "key"), pairName(NodePath.SELF, data, "value"));
    }

    private String pairName(NodePath path, List<Field> fields, String otherwise) {
        return request.names().match(path.toString()) != null
                ? path.toString()
                : fields.size() == 1 ? fields.get(0).name() : otherwise;
    }

    private @Nullable CsvHeader result(char usual) throws IOException {
        List<String> columns = sheet.input().columns();
        // A table to enrich is not the sheet's own file, and may have a header of its own.
        boolean hasOwnHeader = request.intent() == Intent.ENRICH
                && best != null
                && best.hasKey
                && best.header.above().isEmpty()
                && !best.hasValues();
        if (!columns.isEmpty()
                && !hasOwnHeader
                && (best == null || !best.header.above().isEmpty() || best.known.size() < best.width())) {
            CsvRows.Dialect dialect =
                    dialect(widestSeparator(body, sheet.input().comment(), usual), false);
            if (columns.size() > 1) {
                refusePairs(dialect);
            }
            return new CsvHeader(0, dialect, columns, List.of(), false);
        }
        if (best == null) {
            refusePairs(dialect(usual, false));
            return null;
        }
        if (best.known.size() == 1
                && best.hasValues()
                && !best.startsBlock
                && best.header.above().size() == best.header.names().size()) {
            throw MessageRejections.malformed(
                    request,
                    best.header.line(),
                    1,
                    "the only row that names a field looks like data; start with a header, or name the columns in the sheet's \"input.columns\"");
        }
        return best.header;
    }

    /** Only put and replace would store a key that has no data. */
    private void refusePairs(CsvRows.Dialect dialect) throws IOException {
        if (request.intent() == Intent.PUT || request.intent() == Intent.REPLACE) {
            try {
                PairLines.refuse(body, dialect);
            } catch (ValueException e) {
                throw request.reject(Code.MALFORMED, "the file " + e.getMessage());
            }
        }
    }

    private CsvRows.Dialect dialect(char separator, boolean padded) {
        return new CsvRows.Dialect(separator, padded, sheet.input().comment());
    }

    /**
     * Returns the separator that splits the most of a table's first rows into several cells. Ties go to the one that
     * gives the most rows of equal width, and then the most cells.
     */
    static char widestSeparator(Body body, @Nullable String comment, char usual) throws IOException {
        char widest = usual;
        long most = 0;
        for (char separator : separators(body, usual).toCharArray()) {
            List<Integer> widths = new ArrayList<>();
            try (CsvRows rows =
                    new CsvRows(body, new CsvRows.Dialect(separator, false, comment), MOST_COLUMNS, LONGEST_CELL)) {
                while (widths.size() < MOST_ROWS && rows.next()) {
                    widths.add(rows.cells().size());
                }
            } catch (CsvParseException e) {
                widths.add(1); // under another separator, quotes stand in the wrong places
            }
            widths.removeIf(width -> width == 1);
            long score = widths.stream()
                    .mapToLong(width ->
                            ((long) MOST_ROWS * widths.size() + Collections.frequency(widths, width)) * MOST_COLUMNS
                                    + width)
                    .max()
                    .orElse(0);
            widest = score > most ? separator : widest;
            most = Math.max(score, most);
        }
        return widest;
    }

    /** Excel reads and writes {@code sep=;} as a first line. */
    private static String separators(Body body, char usual) throws IOException {
        if (body instanceof Body.Grid) {
            return ",";
        }
        char[] start = new char[5];
        try (var reader = body.reader()) {
            for (int i = 0; i < start.length; i++) {
                start[i] = (char) Math.max(reader.read(), 0);
            }
        }
        boolean named = new String(start, 0, 4).equalsIgnoreCase("sep=") && "\0\r\n\"\uffff#".indexOf(start[4]) < 0;
        return named ? String.valueOf(start[4]) : usual + SEPARATORS.replace(String.valueOf(usual), "");
    }

    /**
     * Scans the rows below the skipped lines. Returns the number of the line that stopped the scan by being invalid
     * CSV, or -1.
     */
    private int scan(char separator, int skipped) throws IOException {
        try (CsvRows rows = new CsvRows(body, dialect(separator, false), MOST_COLUMNS, LONGEST_CELL)) {
            try {
                rows.skipLines(skipped);
                List<String> above = List.of();
                int block = 0;
                boolean afterBlank = true;
                for (int read = 0; !isCertain && read < MOST_ROWS && rows.next(); read++) {
                    if (!rows.isBlank()) {
                        List<String> names = new ArrayList<>(rows.cells());
                        names.replaceAll(HeaderSearch::unquoted);
                        block += afterBlank ? 1 : 0;
                        consider(
                                new CsvHeader(
                                        rows.line(), dialect(separator, isPadded(rows)), names, above, !afterBlank),
                                block,
                                afterBlank);
                        above = names;
                    }
                    afterBlank = rows.isBlank();
                }
                return -1;
            } catch (CsvParseException e) {
                return rows.line() > 0 ? rows.line() : -1;
            }
        }
    }

    /** After a space, the parser treats quotes as text, so they are stripped here. */
    static String unquoted(String cell) {
        String name = cell.strip();
        return name.length() > 1 && cell.startsWith(" ") && name.startsWith("\"") && name.endsWith("\"")
                ? name.substring(1, name.length() - 1)
                : cell;
    }

    /** Whether a header has a space after every separator. If so, such spaces in the rows are padding too. */
    static boolean isPadded(CsvRows header) {
        List<String> cells = new ArrayList<>(header.cells());
        while (!cells.isEmpty() && cells.get(cells.size() - 1).isBlank()) {
            cells.remove(cells.size() - 1);
        }
        for (int column = 1; column < cells.size(); column++) {
            if (!cells.get(column).startsWith(" ") || header.isQuoted(column)) {
                return false;
            }
        }
        return cells.size() > 1;
    }

    private void consider(CsvHeader header, int block, boolean startsBlock) {
        List<Integer> known = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        Set<Field> given = new HashSet<>();
        boolean isExact = true;
        for (int column = 0; column < header.names().size(); column++) {
            String name = header.name(column);
            FieldNames.Match match = request.names().match(name);
            if ((match != null || sheet.field(name) != null || Control.named(name) != null)
                    && seen.add(Words.fold(name))) {
                known.add(column);
            }
            if (match != null) {
                given.add(match.field());
                isExact &= match.fit() == FieldNames.Fit.NAME || match.fit() == FieldNames.Fit.FROM;
            }
        }
        if (!known.isEmpty()) {
            boolean hasKey = request.intent() == Intent.ENRICH
                    ? given.size() == request.names().fields().size()
                    : given.containsAll(sheet.keyFields());
            consider(new Candidate(header, known, hasKey, isExact, block, startsBlock));
        }
    }

    private void consider(Candidate row) {
        boolean namesMore = best == null
                || row.known.size() > best.known.size()
                || (row.known.size() == best.known.size() && row.header.line() < best.header.line());
        boolean isContested = best != null && best.isFull() && request.takesOtherFields();
        if (isContested ? row.isFull() && displaces(row, requireNonNull(best)) : namesMore || isPlain(row)) {
            best = row;
            isCertain = isPlain(row);
        }
    }

    /** Whether no later row need be looked at. */
    private boolean isPlain(Candidate row) {
        return row.isFull()
                && (row.known.size() == row.width() || (request.takesOtherFields() && row.known.size() > 1));
    }

    /** Whether a row is the header, and an earlier one that names one field is part of a title. */
    private boolean displaces(Candidate row, Candidate earlier) {
        boolean repeatsIt = row.header.names().size() == earlier.header.names().size()
                && earlier.header.placesIn(row.header.names()) != null;
        boolean looksLikeData = row.hasValues() && !earlier.hasValues();
        if (repeatsIt || looksLikeData) {
            return false;
        }
        boolean followsTitle = row.startsBlock && row.block == earlier.block + 1;
        boolean sameColumn = row.known.equals(earlier.known);
        boolean isBetter = row.known.size() > 1
                || (earlier.hasValues() && !row.hasValues())
                || (row.isExact && !earlier.isExact && !sameColumn);
        if (row.width() > earlier.header.names().size() || (followsTitle && isBetter)) {
            return true;
        }
        boolean isFarBelow = row.header.line() > earlier.header.line() + BROKEN_TITLES;
        if (!followsTitle && (sameColumn || isFarBelow)) {
            return false;
        }
        throw MessageRejections.malformed(
                request,
                row.header.line(),
                1,
                "this row could be the header, and so could line " + earlier.header.line()
                        + "; take out the title, or put a second field's column in the header");
    }
}
