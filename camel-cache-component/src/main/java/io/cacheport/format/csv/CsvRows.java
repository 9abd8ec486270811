package io.cacheport.format.csv;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvReader.CsvReaderBuilder;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.cacheport.format.Body;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;

/** Walks the rows of a body. It holds one row at a time, and no more of that than its caller has room for. */
final class CsvRows implements Closeable {
    private final Cells cells;
    private final CsvReader<Cells> reader;
    private final Iterator<Cells> rows;

    /**
     * Opens a body.
     *
     * @param width the most cells of a row to keep
     * @param trim whether spaces around a cell belong to the separator
     */
    CsvRows(Body body, CsvReaderBuilder dialect, int width, boolean trim) throws IOException {
        cells = new Cells(width, trim);
        reader = dialect.extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .build(cells, body.reader());
        rows = reader.iterator();
    }

    void skipLines(int lines) throws IOException {
        try {
            reader.skipLines(lines);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /**
     * Moves to the next row, and returns whether there is one.
     *
     * @throws CsvParseException if quotes are misplaced, or a cell is too long
     */
    boolean next() throws IOException {
        try {
            return rows.hasNext() && rows.next() != null;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (CsvParseException e) {
            if (e.getCause() instanceof Error error) {
                throw error; // the parser wraps everything, and a full heap is no fault of the message
            }
            throw e;
        }
    }

    /** Returns the line that the row starts on, from 1. */
    int line() {
        return cells.line();
    }

    /** Returns the cells of the row, until the next is read. */
    List<String> cells() {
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
        private final List<String> texts = new ArrayList<>();
        private final BitSet quoted = new BitSet();
        private boolean overflows;
        private boolean blank;

        Cells(int width, boolean trim) {
            this.width = width;
            this.trim = trim;
        }

        int line() {
            return (int) getStartingLineNumber();
        }

        @Override
        protected void handleBegin(long line) {
            texts.clear();
            quoted.clear();
            overflows = false;
            blank = true;
        }

        @Override
        protected void handleField(int column, char[] buffer, int offset, int length, boolean inQuotes) {
            String text = length == 0 ? "" : new String(buffer, offset, length);
            if (column < width) {
                texts.add(trim && !inQuotes ? text.strip() : text);
                quoted.set(column, inQuotes);
                blank &= text.isBlank();
            } else {
                overflows |= !text.isBlank();
            }
        }

        @Override
        protected Cells buildRecord() {
            return this;
        }
    }
}
