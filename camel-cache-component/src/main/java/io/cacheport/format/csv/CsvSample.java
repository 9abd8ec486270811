package io.cacheport.format.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FirstRow;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.Sample;
import io.cacheport.format.common.SampleBuilder;
import io.cacheport.table.Limits;
import io.cacheport.value.NodePath;
import io.cacheport.value.ValueException;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a table with no sheet. Its header is the first row that is as wide as most, unless that looks like the others. */
public final class CsvSample {
    private static final int CELL_BYTES = 48;

    private CsvSample() {}

    /** Reads a body. */
    public static Sample read(Body body, char usual) throws IOException {
        String comment = body instanceof Body.Grid ? null : commentOf(body);
        char separator = HeaderSearch.widestSeparator(body, comment, usual);
        CsvRows.Dialect dialect = new CsvRows.Dialect(separator, false, comment);
        PairLines.refuse(body, dialect);
        List<List<String>> rows = new ArrayList<>();
        BitSet afterBlank = new BitSet();
        boolean padded = false;
        long cells = 0;
        try (CsvRows all = new CsvRows(body, dialect, HeaderSearch.MOST_COLUMNS, MessageRejections.LONGEST_VALUE)) {
            try {
                while (all.next()) {
                    if (all.isBlank()) {
                        afterBlank.set(rows.size());
                    } else if (body.isPairs() || !(CsvBody.isRule(all.cells()) || CsvBody.isRowCount(all.cells()))) {
                        cells += all.cells().size();
                        if (cells * CELL_BYTES > 2 * Limits.HEAP_BYTES) {
                            throw SampleBuilder.tooLarge();
                        }
                        padded |= rows.isEmpty() && HeaderSearch.isPadded(all);
                        rows.add(
                                padded
                                        ? all.cells().stream()
                                                .map(cell -> HeaderSearch.unquoted(cell)
                                                        .strip())
                                                .toList()
                                        : List.copyOf(all.cells()));
                    }
                }
            } catch (CsvParseException e) {
                throw ValueException.invalid(
                        "is no table: a quote in line " + all.line() + " is not closed, or stands inside a cell");
            }
        }
        if (body.isPairs()) {
            return pairs(rows);
        }
        if (!rows.isEmpty() && Escapes.areIn(rows.get(0))) {
            unescape(rows);
        }
        if (body instanceof Body.Grid) {
            widen(rows);
        }
        List<List<String>> table = rows.subList(TitleGuess.rowsOf(rows, afterBlank), rows.size());
        if (body instanceof Body.Grid grid) {
            table.forEach(row -> row.forEach(grid::checkResult));
        }
        FirstRow firstRow = HeaderGuess.of(table, table.size() < rows.size());
        boolean hasHeader = firstRow.isHeader();
        CsvHeader header = new CsvHeader(
                0,
                new CsvRows.Dialect(separator, false, null),
                hasHeader ? table.get(0) : numbered(table),
                List.of(),
                false);
        SampleBuilder sample = new SampleBuilder();
        for (List<String> row : table) {
            if (!hasHeader
                    || !row.stream()
                            .map(CsvHeader::folded)
                            .anyMatch(CsvHeader.folded(
                                    header.names().get(header.names().size() - 1))::equals)
                    || header.placesIn(row) == null) {
                for (int column = 0; column < header.names().size(); column++) {
                    sample.add(header.names().get(column), column < row.size() ? row.get(column) : null);
                }
                sample.endRecord();
            }
        }
        return sample.build(null, comment, firstRow, separator != ',');
    }

    /** Gives an export's cells the values that they stand for, and drops the column that says to. */
    private static void unescape(List<List<String>> rows) {
        int mark = rows.get(0).indexOf(Escapes.COLUMN);
        rows.replaceAll(row -> IntStream.range(0, row.size())
                .filter(column -> column != mark)
                .mapToObj(column -> Escapes.unescape(row.get(column)))
                .toList());
    }

    private static Sample pairs(List<List<String>> rows) {
        SampleBuilder sample = new SampleBuilder();
        for (List<String> row : rows) {
            sample.markTextual(sample.add(NodePath.OWN_NAME, row.get(0)));
            sample.add(NodePath.SELF, row.get(1));
            sample.endRecord();
        }
        return sample.build(null, null, FirstRow.HEADER, false);
    }

    /** A worksheet leaves out the empty cells at the end of a row, which its CSV would have. */
    private static void widen(List<List<String>> rows) {
        int width = rows.stream().mapToInt(List::size).max().orElse(0);
        rows.replaceAll(row -> new AbstractList<>() {
            @Override
            public String get(int column) {
                return column < row.size() ? row.get(column) : "";
            }

            @Override
            public int size() {
                return width;
            }
        });
    }

    /** A header or a key may start with a hash too, so a comment is a hash with a space or nothing after it. */
    private static @Nullable String commentOf(Body body) throws IOException {
        boolean hasComment = false;
        boolean hasHashedRow = false;
        long separators = -1;
        try (BufferedReader lines = new BufferedReader(body.reader())) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.equals("#") || (line.startsWith("# ") && !line.matches("# \\w+([,;|\\t]\\w.*)"))) {
                    hasComment = true;
                } else if (line.startsWith("#")) {
                    hasHashedRow |= separators >= 0 && separatorsIn(line) >= separators;
                } else if (separators < 0 && !line.isBlank()) {
                    separators = separatorsIn(line);
                }
            }
        }
        return !hasComment ? null : hasHashedRow ? "# " : "#";
    }

    private static long separatorsIn(String line) {
        return line.chars().filter(c -> ",;|\t".indexOf(c) >= 0).count();
    }

    static int width(List<String> row) {
        return (int) row.stream().filter(cell -> !cell.isBlank()).count();
    }

    private static List<String> numbered(List<List<String>> table) {
        return IntStream.rangeClosed(
                        1, table.stream().mapToInt(List::size).max().orElse(0))
                .mapToObj(column -> "column" + column)
                .toList();
    }
}
