package io.cacheport.format.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import io.cacheport.format.Body;
import io.cacheport.format.MessageRejections;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.RequestBuilder;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The header of a table: of the first lines, under each separator, the one that names the most of a sheet's fields.
 *
 * @param line the line that it starts on, from 1
 * @param names its cells, as typed
 * @param padded whether it has a space at every separator, which then is layout in the rows too
 * @param above the last row before it that is not blank
 */
record CsvHeader(int line, char separator, List<String> names, boolean padded, List<String> above) {
    /** As many as a spreadsheet has. */
    private static final int MOST_COLUMNS = 16_384;

    /** A title is no CSV, and may have a stray quote. */
    private static final int BROKEN_TITLES = 5;

    private static final int LAST_LINE = 200;
    private static final int LONGEST_CELL = 64 << 10;
    private static final String SEPARATORS = ",;\t|";

    /**
     * Finds the header, if any line names a field.
     *
     * @param usual the separator to take where none does better
     * @param otherColumns whether a header may name columns that are no fields
     */
    static @Nullable CsvHeader find(Sheet sheet, Body body, char usual, boolean otherColumns) throws IOException {
        Search search = new Search(sheet, body, otherColumns);
        for (char separator : separators(body, usual).toCharArray()) {
            int skipped = 0;
            for (int tries = 0; tries < BROKEN_TITLES && skipped >= 0 && !search.certain; tries++) {
                skipped = search.scan(separator, skipped);
            }
        }
        return search.best;
    }

    private static final class Search {
        private final Sheet sheet;
        private final Body body;
        private final boolean otherColumns;
        private @Nullable CsvHeader best;
        private int most;
        private boolean certain;

        Search(Sheet sheet, Body body, boolean otherColumns) {
            this.sheet = sheet;
            this.body = body;
            this.otherColumns = otherColumns;
        }

        /** Looks at the rows below some lines. Returns the line that stopped it by being no CSV, or -1. */
        int scan(char separator, int skipped) throws IOException {
            var dialect = CsvReader.builder()
                    .fieldSeparator(separator)
                    .skipEmptyLines(false)
                    .allowUnclosedQuote(false)
                    .maxBufferSize(LONGEST_CELL);
            try (CsvRows rows = new CsvRows(body, dialect, MOST_COLUMNS, false)) {
                try {
                    rows.skipLines(skipped);
                    List<String> above = List.of();
                    while (!certain && rows.next() && rows.line() <= LAST_LINE) {
                        List<String> names =
                                rows.cells().stream().map(CsvHeader::unquoted).toList();
                        consider(new CsvHeader(rows.line(), separator, names, isPadded(rows), above));
                        above = rows.isBlank() ? above : names;
                    }
                    return -1;
                } catch (CsvParseException e) {
                    return rows.line() > 0 ? rows.line() : -1;
                }
            }
        }

        private void consider(CsvHeader header) {
            List<String> known = known(sheet, header.names);
            certain = header.isCertain(sheet, known, otherColumns);
            if (certain || known.size() > most || (best != null && known.size() == most && header.line < best.line)) {
                best = header;
                most = known.size();
            }
        }
    }

    /** Excel reads and writes {@code sep=;} as a first line. */
    private static String separators(Body body, char usual) throws IOException {
        char[] start = new char[5];
        try (var reader = body.reader()) {
            for (int i = 0; i < start.length; i++) {
                start[i] = (char) Math.max(reader.read(), 0);
            }
        }
        boolean named = new String(start, 0, 4).equalsIgnoreCase("sep=") && "\0\r\n\"".indexOf(start[4]) < 0;
        return named ? String.valueOf(start[4]) : usual + SEPARATORS.replace(String.valueOf(usual), "");
    }

    /** After a space, the parser takes quotes for text. */
    private static String unquoted(String cell) {
        String name = cell.strip();
        return name.length() > 1 && cell.startsWith(" ") && name.startsWith("\"") && name.endsWith("\"")
                ? name.substring(1, name.length() - 1)
                : cell;
    }

    private static boolean isPadded(CsvRows header) {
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

    private static List<String> known(Sheet sheet, List<String> names) {
        return names.stream()
                .map(Words::fold)
                .filter(name -> sheet.field(name) != null || RequestBuilder.CONTROLS.contains(name))
                .distinct()
                .toList();
    }

    /** Whether no later line need be looked at. One cell alone could be a title. */
    private boolean isCertain(Sheet sheet, List<String> known, boolean otherColumns) {
        long named = names.stream().filter(name -> !name.isBlank()).count();
        long keys = known.stream()
                .map(sheet::field)
                .filter(Objects::nonNull)
                .filter(Field::isKey)
                .count();
        return named > 1 && keys == sheet.keyFields().size() && (otherColumns || known.size() == named);
    }

    /** Opens the body for {@link #nextEntry}. */
    CsvRows open(Body body) throws IOException {
        var strict = CsvReader.builder()
                .fieldSeparator(separator)
                .allowUnclosedQuote(false)
                .trimWhitespacesAroundQuotes(padded && separator != '\t')
                .maxBufferSize(MessageRejections.LONGEST_VALUE);
        return new CsvRows(body, strict, names.size(), padded);
    }

    /** Moves to the next row that is an entry: not blank, and not this header, which joined files repeat. */
    boolean nextEntry(CsvRows rows) throws IOException {
        if (rows.line() == 0) {
            rows.skipLines(line - 1);
            rows.next();
        }
        while (rows.next()) {
            if (!rows.isBlank() && !isRepeated(rows.cells())) {
                return true;
            }
        }
        return false;
    }

    private boolean isRepeated(List<String> cells) {
        for (int column = 0; column < cells.size(); column++) {
            if (!cells.get(column)
                    .replace("\ufeff", "")
                    .strip()
                    .equals(names.get(column).strip())) {
                return false;
            }
        }
        return cells.size() > 1 && cells.size() == names.size();
    }
}
