package io.cacheport.format.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.cacheport.format.common.Body;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Refuses properties that have come as a table with no header, in which each line such as {@code KG=KGM} would be one key. They
 * are not read as pairs, as keys may look like that too.
 */
final class PairLines {
    /** After a question mark, an equals sign is part of a URL. */
    private static final Pattern NAMED = Pattern.compile("[^=?]++=.*");

    /** Base64 ends in equals signs, with nothing after them. */
    private static final Pattern WITH_VALUE = Pattern.compile("[^=]++=[^=].*");

    private PairLines() {}

    /**
     * Checks the first rows of a table. They are pairs if each starts with a name and an equals sign, with no quotes, and one has
     * a value and no second cell.
     *
     * @throws ValueException if they are. The message is meant to follow the file's name
     */
    static void refuse(Body body, CsvRows.Dialect dialect) throws IOException {
        String pair = firstPair(body, dialect);
        if (pair != null) {
            throw ValueException.invalid("has only lines such as " + Words.quote(pair)
                    + "; if they are names and values, end its name in .properties or send it as text/x-java-properties;"
                    + " if they are keys, put a header above them");
        }
    }

    private static @Nullable String firstPair(Body body, CsvRows.Dialect dialect) throws IOException {
        String pair = null;
        try (CsvRows rows = new CsvRows(body, dialect, 1, HeaderSearch.LONGEST_CELL)) {
            for (int read = 0; read < HeaderSearch.MOST_ROWS && rows.next(); read++) {
                String cell = rows.isBlank() ? "" : rows.cells().get(0);
                if (rows.isBlank() || cell.startsWith("#") || cell.startsWith("!")) {
                    continue;
                }
                if (rows.isQuoted(0) || !NAMED.matcher(cell).matches()) {
                    return null;
                }
                if (pair == null
                        && !rows.overflows()
                        && WITH_VALUE.matcher(cell).matches()) {
                    pair = cell;
                }
            }
            return pair;
        } catch (CsvParseException e) {
            return null; // reading the table will say what is wrong with it
        }
    }
}
