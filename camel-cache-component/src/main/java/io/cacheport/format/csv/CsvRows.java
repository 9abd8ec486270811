package io.cacheport.format.csv;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvReader.CsvReaderBuilder;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.cacheport.format.common.Body;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Walks the rows of a body. It holds one row at a time, and only as many cells of it as the caller asks for. */
final class CsvRows implements Closeable {
    /**
     * How a table is spelled.
     *
     * @param padded whether spaces around a cell belong to the separator
     * @param comment the prefix of the lines to skip
     */
    record Dialect(char separator, boolean padded, @Nullable String comment) {}

    /** A code point that Unicode sets aside for a program's own use. */
    private static final char NO_QUOTE = '\uffff';

    private static final int SHORT_MESSAGE = 4096;
    private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"]|\"\")*+)\"(.*)");

    private final Body body;
    private final Dialect dialect;
    private final int longest;
    private final Cells cells;
    private CsvReader<Cells> reader;
    private Iterator<Cells> rows;

    /**
     * Whether a cell has gone on after its closing quote. From that row on, spaces may stand around quotes; and in a table
     * with tabs, whose makers seldom quote, a cell that only starts with a quote is taken as typed.
     */
    private boolean isLenient;

    /**
     * Opens a body.
     *
     * @param width the most cells of a row to keep
     * @param longest the most characters in a cell
     */
    CsvRows(Body body, Dialect dialect, int width, int longest) throws IOException {
        this.body = body;
        this.dialect = dialect;
        this.longest = longest;
        cells = new Cells(width, dialect.padded);
        reader = open();
        rows = reader.iterator();
    }

    private CsvReader<Cells> open() throws IOException {
        String comment = body instanceof Body.Grid ? null : dialect.comment;
        CsvReaderBuilder parser = parser().commentStrategy(
                        comment == null ? CommentStrategy.NONE : CommentStrategy.READ)
                .commentCharacter(comment == null ? '#' : comment.charAt(0));
        // Given a reader, the parser allocates a 16 KB buffer, which takes longer than parsing a short message.
        return body instanceof Body.Text text && text.text().length() < SHORT_MESSAGE
                ? parser.build(cells, text.pastMark())
                : parser.build(cells, body.reader());
    }

    private CsvReaderBuilder parser() {
        boolean hasTabs = dialect.separator == '\t';
        return CsvReader.builder()
                .fieldSeparator(dialect.separator)
                .commentCharacter('\0')
                .quoteCharacter(isLenient && hasTabs ? NO_QUOTE : '"')
                .skipEmptyLines(false)
                .allowUnclosedQuote(false)
                .trimWhitespacesAroundQuotes((dialect.padded || isLenient) && !hasTabs)
                .maxBufferSize(longest)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
    }

    void skipLines(int lines) throws IOException {
        try {
            reader.skipLines(lines);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /**
     * Moves to the next row that is not a comment, and returns whether there is one.
     *
     * @throws CsvParseException if quotes are misplaced, or a cell is too long
     */
    boolean next() throws IOException {
        while (nextLine()) {
            if (body instanceof Body.Grid) {
                cells.texts.replaceAll(Body.Grid::restored);
                if (isCommentInCell()) {
                    continue;
                }
            }
            String rest = cells.comment;
            String comment = dialect.comment;
            if (rest != null && comment != null && rest.startsWith(comment.substring(1))) {
                continue;
            }
            if (rest != null && comment != null) {
                // The parser knows a comment by its first character alone.
                int line = cells.line;
                parser().ofSingleCsvRecord(cells, comment.charAt(0) + rest);
                cells.line = line;
            }
            if (isLenient && dialect.separator == '\t') {
                cells.texts.replaceAll(CsvRows::asTyped);
            }
            return true;
        }
        return false;
    }

    private boolean isCommentInCell() {
        return dialect.comment != null
                && !body.isPairs()
                && !cells.texts.isEmpty()
                && cells.texts.get(0).startsWith(dialect.comment);
    }

    private boolean nextLine() throws IOException {
        try {
            return rows.hasNext() && rows.next() != null;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (CsvParseException e) {
            if (e.getCause() instanceof Error error) {
                throw error; // the parser wraps everything, and a full heap is no fault of the message
            }
            if (isLenient || !String.valueOf(e.getMessage()).contains("after closing quote")) {
                throw e;
            }
            isLenient = true;
            reader.close();
            reader = open();
            rows = reader.iterator();
            skipLines(cells.line - 1);
            return nextLine();
        }
    }

    private static String asTyped(String cell) {
        if (!cell.startsWith("\"")) {
            return cell;
        }
        Matcher quoted = QUOTED.matcher(cell);
        if (!quoted.matches()) {
            throw new CsvParseException("Unclosed quote");
        }
        return quoted.group(2).isBlank() ? quoted.group(1).replace("\"\"", "\"") : cell;
    }

    /** Reorders the row's cells: place {@code i} gets the cell that was at {@code sources[i]}. */
    void rearrange(int[] sources) {
        List<String> texts = List.copyOf(cells.texts);
        BitSet quoted = (BitSet) cells.quoted.clone();
        cells.texts.clear();
        for (int source : sources) {
            cells.quoted.set(cells.texts.size(), quoted.get(source));
            cells.texts.add(source < texts.size() ? texts.get(source) : "");
        }
    }

    /** Returns the line that the row starts on, from 1. */
    int line() {
        return cells.line;
    }

    /** Returns the cells of the row, until the next is read. */
    CellTexts cells() {
        return cells.texts;
    }

    boolean isQuoted(int column) {
        return cells.quoted.get(column);
    }

    /** Whether a cell past the kept ones holds something. */
    boolean overflows() {
        return cells.overflows;
    }

    boolean isBlank() {
        return !cells.overflows && cells.blank;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }

    private static final class Cells extends AbstractBaseCsvCallbackHandler<Cells> {
        private final int width;
        private final boolean trim;
        private final CellTexts texts = new CellTexts();
        private final BitSet quoted = new BitSet();
        private boolean overflows;
        private boolean blank;
        private int line;
        /** A line that starts as comments do, without its first character. */
        private @Nullable String comment;

        Cells(int width, boolean trim) {
            this.width = width;
            this.trim = trim;
        }

        @Override
        protected void handleComment(char[] buffer, int offset, int length) {
            comment = new String(buffer, offset, length);
        }

        @Override
        protected void handleBegin(long start) {
            line = (int) start;
            comment = null;
            texts.clear();
            quoted.clear();
            overflows = false;
            blank = true;
        }

        @Override
        protected void handleField(int column, char[] buffer, int offset, int length, boolean inQuotes) {
            if (column >= width) {
                overflows |= !new String(buffer, offset, length).isBlank();
                return;
            }
            if (trim && !inQuotes) {
                texts.add(new String(buffer, offset, length).strip());
            } else {
                texts.add(buffer, offset, length);
            }
            if (inQuotes) {
                quoted.set(column);
            }
            blank = blank && texts.firstMark(texts.size() - 1) < 0;
        }

        @Override
        protected Cells buildRecord() {
            return this;
        }
    }
}
