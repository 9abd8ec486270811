package io.cacheport.format.csv;

import io.cacheport.format.common.Body;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.RequestBuilder;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Walks the entries below a header. It skips rows that are not entries, and follows a repeated header whose columns are
 * in another order.
 */
final class CsvBody implements Closeable {
    private static final Pattern RULE = Pattern.compile("[-=+:|\\s]*+");
    private static final Pattern ROW_COUNT = Pattern.compile("\\(\\d+ rows?( affected)?\\)\\s*");

    private final CsvHeader header;
    private final RequestBuilder request;

    /** A column name that any repeated header would have too. */
    private final String telltale;

    private final boolean isPairs;

    final CsvRows rows;
    private int @Nullable [] sources;
    private boolean isUnderHeader = true;

    CsvBody(CsvHeader header, Body body, RequestBuilder request) throws IOException {
        this.header = header;
        this.request = request;
        this.isPairs = body.isPairs();
        this.telltale = telltale(header, request);
        this.rows = new CsvRows(body, header.dialect(), header.names().size(), MessageRejections.LONGEST_VALUE);
    }

    private static String telltale(CsvHeader header, RequestBuilder request) {
        for (String name : header.names()) {
            if (request.names().match(name) != null) {
                return name.strip();
            }
        }
        return "$all";
    }

    /**
     * Moves to the next entry, and returns whether there is one.
     *
     * @throws Rejection at a header with other columns
     */
    boolean next() throws IOException {
        if (rows.line() == 0 && header.line() > 0) {
            rows.skipLines(header.line() - 1);
            rows.next();
        }
        while (rows.next()) {
            if (rows.isBlank()) {
                continue;
            }
            if (isPairs) {
                return true;
            }
            boolean isLayout = (isUnderHeader && isRule(rows.cells())) || isRowCount(rows.cells());
            isUnderHeader = !isLayout && isHeader(rows.cells());
            if (!isLayout && !isUnderHeader) {
                if (sources != null) {
                    rows.rearrange(sources);
                }
                return true;
            }
        }
        return false;
    }

    /** Whether a row is a horizontal rule. That takes two dashes or equals signs, as a lone dash may be a value. */
    static boolean isRule(List<String> cells) {
        boolean hasTwo = false;
        for (String cell : cells) {
            hasTwo |= cell.contains("--") || cell.contains("==");
        }
        return hasTwo && cells.stream().allMatch(cell -> RULE.matcher(cell).matches());
    }

    /** Whether a row is the row count that a database's shell prints under a result. */
    static boolean isRowCount(List<String> cells) {
        return cells.size() == 1
                && cells.get(0).startsWith("(")
                && ROW_COUNT.matcher(cells.get(0)).matches();
    }

    private boolean isHeader(CellTexts cells) {
        boolean mayBe = cells.firstMark(0) == '\ufeff' && cells.get(0).startsWith("\ufeff");
        for (int column = 0; column < cells.size() && !mayBe; column++) {
            mayBe = cells.spells(column, telltale);
        }
        if (!mayBe || cells.size() < 2) {
            return false;
        }
        int[] places = rows.overflows() ? null : header.placesIn(cells);
        if (places != null) {
            sources = places;
        } else if (cells.stream()
                        .map(CsvHeader::folded)
                        .distinct()
                        .filter(cell -> request.names().match(cell) != null || Control.named(cell) != null)
                        .count()
                > 1) {
            throw MessageRejections.malformed(
                    request,
                    rows.line(),
                    1,
                    "there is a second header, with other columns than the first; send its rows as a message of their own");
        }
        return places != null;
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }
}
