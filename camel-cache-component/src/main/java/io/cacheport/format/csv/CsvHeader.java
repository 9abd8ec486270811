package io.cacheport.format.csv;

import io.cacheport.value.Words;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The header of a table.
 *
 * @param line the line that it starts on, from 1; or 0 if the sheet names the columns
 * @param names its cells, as typed
 * @param above the last row before it that is not blank
 * @param touchesAbove whether no blank row is between the two
 */
record CsvHeader(int line, CsvRows.Dialect dialect, List<String> names, List<String> above, boolean touchesAbove) {
    char separator() {
        return dialect.separator();
    }

    /**
     * Returns the name that a column stands for. A reply that has been sent back has formula guards on some names, and an
     * export may have escapes, and a column that only says so.
     */
    String name(int column) {
        String cell = names.get(column);
        if (cell.equals(Escapes.COLUMN)) {
            return "";
        }
        if (Escapes.isEscaped(cell) && Escapes.areIn(names)) {
            return Escapes.unescape(cell);
        }
        return CsvReply.isHeader(names) ? CsvOutput.unguarded(cell) : cell;
    }

    /**
     * Returns the index of each of this header's names in another row, or null unless that row has exactly the same
     * names.
     */
    int @Nullable [] placesIn(List<String> cells) {
        List<@Nullable String> others =
                new ArrayList<>(cells.stream().map(CsvHeader::folded).toList());
        while (others.size() < names.size()) {
            others.add("");
        }
        int[] places = new int[names.size()];
        for (int column = 0; column < places.length; column++) {
            places[column] = others.indexOf(folded(names.get(column)));
            if (places[column] < 0) {
                return null;
            }
            others.set(places[column], null);
        }
        return places;
    }

    /** Concatenated files keep their byte-order marks, and after a mark the parser treats quotes as text. */
    static String folded(String cell) {
        return Words.fold(cell.replace("\ufeff", "").replace("\"", ""));
    }
}
