package io.cacheport.format.csv;

import io.cacheport.format.common.FirstRow;
import java.util.BitSet;
import java.util.List;

/** Tells how many of the first rows of a table that has no sheet are a title. In doubt a row is kept, which loses nothing. */
final class TitleGuess {
    private static final int LONGEST_TITLE = 20;

    private TitleGuess() {}

    /**
     * Counts the rows of the title.
     *
     * @param rows those that are not blank
     * @param afterBlank the ones that have a blank row above them
     */
    static int rowsOf(List<List<String>> rows, BitSet afterBlank) {
        int title = 0;
        for (int start = 1; start < Math.min(rows.size() - 1, LONGEST_TITLE); start++) {
            if (afterBlank.get(start) && isTitle(rows.subList(title, start), rows.subList(start, rows.size()))) {
                title = start;
            }
        }
        List<List<String>> rest = rows.subList(title, rows.size());
        int narrow = narrowRows(rest);
        return narrow > 0 && areShortEntries(rest.subList(0, narrow), rest.subList(narrow, rest.size()))
                ? title
                : title + narrow;
    }

    /** Rows above a blank one are a title if they are plainly narrower than the next, or if that is plainly a header. */
    private static boolean isTitle(List<List<String>> above, List<List<String>> below) {
        List<String> next = below.get(0);
        int width = CsvSample.width(next);
        boolean isNarrower = above.stream()
                .allMatch(row -> CsvSample.width(row) < width
                        && (row.size() < next.size() || CsvSample.width(row) * 2 <= width));
        return isNarrower
                ? HeaderGuess.of(below, true).isHeader()
                : HeaderGuess.isPlainHeader(below) && !HeaderGuess.isPlainHeader(above);
    }

    /** Counts the first rows that fill fewer cells than any row in the middle of the table. */
    private static int narrowRows(List<List<String>> rows) {
        int usual = rows.stream()
                .skip(Math.min(rows.size() / 2, 100))
                .limit(100)
                .mapToInt(CsvSample::width)
                .min()
                .orElse(0);
        int narrow = 0;
        while (narrow < rows.size() - 1) {
            List<String> row = rows.get(narrow);
            int width = CsvSample.width(row);
            boolean isLoneCell = width == 1 && !row.get(0).isBlank();
            if (width >= Math.min(usual, rows.get(rows.size() - 1).size() - 1) && !(isLoneCell && usual > 1)) {
                break;
            }
            narrow++;
        }
        return narrow;
    }

    /** Whether narrow rows are entries that end in empty cells, as no header follows them. */
    private static boolean areShortEntries(List<List<String>> narrow, List<List<String>> below) {
        FirstRow next = HeaderGuess.of(below, false);
        int cells = below.get(0).size();
        return !next.isHeader()
                && narrow.stream()
                        .allMatch(row -> row.size() == cells
                                && (next == FirstRow.ENTRY || cells == 2 || CsvSample.width(row) > 1));
    }
}
