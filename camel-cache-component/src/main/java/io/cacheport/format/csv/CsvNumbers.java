package io.cacheport.format.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.cacheport.format.common.Body;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as spreadsheets write them: with a point or a comma as the decimal mark, and with digits in groups. */
final class CsvNumbers {
    private static final Pattern WITH_POINT = spelling("\\.", ",");
    private static final Pattern WITH_COMMA = spelling(",", "\\.");
    private static final Pattern NOT_PLAIN = Pattern.compile("[^-+.0-9eE]");

    private final CsvHeader header;
    private final Body body;
    private final RequestBuilder request;

    /** Whether a comma between cells has made the point the decimal mark. */
    private final boolean pointOnly;

    private @Nullable Marks marks;

    /** The columns that have a number which only one decimal mark explains. */
    private record Marks(BitSet point, BitSet comma) {}

    CsvNumbers(CsvHeader header, Body body, RequestBuilder request) {
        this.request = request;
        this.header = header;
        this.body = body;
        this.pointOnly = body instanceof Body.Grid
                || (header.separator() == ',' && header.names().size() > 1);
    }

    private static Pattern spelling(String mark, String otherMark) {
        String grouped = "[1-9]\\d{0,2}(?:([ '\u2019\u00a0\u202f" + otherMark + "])\\d{3}(?:\\1\\d{3})*+)";
        String lakhs = "[1-9]\\d?(?:" + otherMark + "\\d\\d(?=" + otherMark + "))++" + otherMark + "\\d{3}";
        String fraction = "(?:" + mark + "\\d*+)?";
        return Pattern.compile("[-+]?(?:(?:" + grouped + (otherMark.equals(",") ? "|" + lakhs : "") + ")" + fraction
                + "|\\d*+" + fraction + "(?:[eE][-+]?\\d++)?)");
    }

    /**
     * Returns a cell as a plain number. A cell that is not a number is returned for its field to refuse.
     *
     * @throws ValueException if the cell could be read as two different numbers, or its decimal mark is not the file's
     */
    String plain(String cell, int column) throws IOException {
        if (isPlain(cell.toCharArray(), 0, cell.length())) {
            return cell;
        }
        String text = tidy(cell);
        boolean point = WITH_POINT.matcher(text).matches();
        boolean comma = WITH_COMMA.matcher(text).matches();
        if (pointOnly && comma && !point && body instanceof Body.Grid) {
            throw ValueException.invalid("is the text " + Words.quote(cell) + "; make it a number, or write "
                    + Words.quote(withComma(text)));
        }
        if (pointOnly && comma && !point) {
            throw ValueException.invalid("is " + Words.quote(cell) + ", but with commas between cells the decimal mark"
                    + " is a point; write " + Words.quote(withComma(text)) + ", or put ; between cells");
        }
        if (point && comma && !pointOnly && hasMark(text)) {
            point = marks().point.get(column);
            comma = marks().comma.get(column);
            if (point == comma) {
                throw ambiguous(text);
            }
        }
        return point ? withPoint(text) : comma ? withComma(text) : cell;
    }

    /** Whether {@link #plain} would return a cell as it is. */
    boolean isPlain(char[] cell, int offset, int length) {
        for (int i = offset; i < offset + length; i++) {
            char c = cell[i];
            if ((c < '0' || c > '9') && c != '-' && !(c == '.' && pointOnly)) {
                return false;
            }
        }
        return true;
    }

    private static String tidy(String cell) {
        return cell.replace('\u00a0', ' ').replace('\u2212', '-').strip();
    }

    private static boolean hasMark(String text) {
        return text.indexOf('.') >= 0 || text.indexOf(',') >= 0;
    }

    private static String withPoint(String text) {
        return NOT_PLAIN.matcher(text).replaceAll("");
    }

    private static String withComma(String text) {
        return withPoint(text.replace(".", "").replace(',', '.'));
    }

    private static ValueException ambiguous(String text) {
        String fraction = text.replace(',', '.');
        String whole = fraction.replace(".", "");
        return ValueException.invalid("is " + Words.quote(text) + ", which is ambiguous: it could be " + fraction
                + " or "
                + whole + ", and the column's other values do not settle the decimal mark; write " + text + "0 or "
                + whole);
    }

    /** Whether the file's numbers, in any column, show a decimal comma and never a point. */
    boolean usesComma() throws IOException {
        return !pointOnly && marks().point.isEmpty() && !marks().comma.isEmpty();
    }

    /** Reads the whole body once more, the first time that a number needs it. */
    private Marks marks() throws IOException {
        if (marks == null) {
            marks = new Marks(new BitSet(), new BitSet());
            try (CsvBody entries = new CsvBody(header, body, request)) {
                while (entries.next()) {
                    note(entries.rows.cells(), marks);
                }
            } catch (CsvParseException e) {
                return marks; // the first reading will come to that row, and report it
            }
        }
        return marks;
    }

    private static void note(List<String> cells, Marks marks) {
        for (int column = 0; column < cells.size(); column++) {
            if (hasMark(cells.get(column))) {
                String text = tidy(cells.get(column));
                boolean point = WITH_POINT.matcher(text).matches();
                if (point != WITH_COMMA.matcher(text).matches()) {
                    (point ? marks.point : marks.comma).set(column);
                }
            }
        }
    }
}
