package io.cacheport.format.file;

import io.cacheport.format.common.Body;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.value.ValueException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@code .properties} file as rows of a name and a value. The JDK parses it, and is handed one character at a time,
 * so that the line of each row is known.
 */
final class PropertiesFile extends Reader {
    private final Reader text;
    private int line = 1;
    private int last;

    /** The line of the character before the last, as the parser looks one ahead. */
    private int parsedLine = 1;

    private int charactersInRow;

    private PropertiesFile(Reader text) {
        this.text = new BufferedReader(text);
    }

    static void copy(Body body, GridWriter grid) throws IOException {
        try (PropertiesFile file = new PropertiesFile(body.reader())) {
            file.copyTo(grid);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private void copyTo(GridWriter grid) throws IOException {
        Properties rows = new Properties() {
            private static final long serialVersionUID = 1;

            @Override
            public synchronized @Nullable Object put(Object name, Object value) {
                charactersInRow = 0;
                try {
                    grid.row(parsedLine, List.of((String) name, (String) value));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                return null;
            }
        };
        try {
            rows.load(this);
        } catch (ValueException e) {
            throw e;
        } catch (IllegalArgumentException e) {
            throw ValueException.invalid(
                    "has a \\u without four hexadecimal digits in line " + parsedLine + "; write a backslash as \\\\");
        }
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        int next = text.read();
        parsedLine = line;
        line += last == '\n' || (last == '\r' && next != '\n') ? 1 : 0;
        last = next;
        if (++charactersInRow > MessageRejections.LONGEST_VALUE / 4) {
            throw ValueException.tooLarge("has a value in line " + line + " that is too long for this heap");
        }
        buffer[offset] = (char) next;
        return next < 0 ? -1 : 1;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
