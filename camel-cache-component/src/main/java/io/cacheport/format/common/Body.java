package io.cacheport.format.common;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.value.ValueException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** The text or bytes of a message. It can be read from its start any number of times, also side by side. */
public sealed interface Body {

    /** Opens the body as text, past a byte-order mark. Bytes that are not in the charset fail the read. */
    Reader reader() throws IOException;

    /** Returns the first visible ASCII character, or -1. For bytes, this does not need their charset. */
    int firstMark();

    /** Whether it starts with a byte-order mark, and names no other charset that a copy of it might be written in. */
    default boolean isMarked() throws IOException {
        return false;
    }

    /** Whether it is a {@link Grid} of names and values. */
    default boolean isPairs() {
        return false;
    }

    /** Opens bytes from their start. */
    interface Opener {
        /** Returns a stream that the caller closes. */
        InputStream open() throws IOException;
    }

    /** A body that is text already. */
    record Text(String text) implements Body {
        @Override
        public int firstMark() {
            for (int i = 0; i < text.length(); i++) {
                if (text.charAt(i) > ' ' && text.charAt(i) < 0x80) {
                    return text.charAt(i);
                }
            }
            return -1;
        }

        /** Returns the text without a byte-order mark. */
        public String pastMark() {
            return text.substring(markLength());
        }

        @Override
        public boolean isMarked() {
            return markLength() > 0;
        }

        private int markLength() {
            return text.startsWith("\ufeff") ? 1 : 0;
        }

        @Override
        public Reader reader() throws IOException {
            StringReader reader = new StringReader(text);
            reader.skip(markLength());
            return reader;
        }
    }

    /**
     * Cells that have been taken out of a workbook or of properties, and written as CSV in UTF-8. Each row is on the line of
     * its number, and each cell is in quotes, so there is nothing to guess.
     *
     * @param isPairs whether every row is a name and a value, with no header
     */
    record Grid(Opener source, boolean isPairs) implements Body {
        /** Code points that Unicode sets aside for a program's own use. */
        private static final char LINE_FEED = '\ufdd0';

        private static final char RETURN = '\ufdd1';

        private static final String NO_RESULT = "\ufdd2";

        /** Returns the text of a cell whose formula has no saved result. That is a fault only if the cell is needed. */
        public static String withoutResult(String address) {
            return NO_RESULT + address;
        }

        /**
         * Checks a cell that is needed.
         *
         * @throws ValueException if it has no value to give. The message is meant to follow the file's name
         */
        public void checkResult(String cell) {
            if (cell.startsWith(NO_RESULT)) {
                throw ValueException.invalid(
                        "has a formula with no saved result, in " + cell.substring(NO_RESULT.length())
                                + "; have a spreadsheet program calculate it, and save it");
            }
        }

        /** Whether a cell's text would come back as it was. */
        public static boolean canHold(String cell) {
            return cell.indexOf(LINE_FEED) < 0 && cell.indexOf(RETURN) < 0;
        }

        /** Returns a cell as it is written, with stand-ins for its line breaks. */
        public static String onOneLine(String cell) {
            return cell.replace('\n', LINE_FEED).replace('\r', RETURN);
        }

        /** Returns a cell as it was before it was written. */
        public static String restored(String cell) {
            return cell.replace(LINE_FEED, '\n').replace(RETURN, '\r');
        }

        @Override
        public Reader reader() throws IOException {
            return new InputStreamReader(source.open(), StandardCharsets.UTF_8);
        }

        @Override
        public int firstMark() {
            return new Bytes(source, null).firstMark();
        }
    }

    /**
     * A body of bytes.
     *
     * @param declared the charset that the message names, if it does
     */
    record Bytes(Opener source, @Nullable Charset declared) implements Body {
        /** What follows this byte is packed, and says nothing of the format. */
        private static final byte GZIP_START = 0x1f;

        @Override
        public int firstMark() {
            try (InputStream in = source.open()) {
                byte[] buffer = new byte[256];
                for (int read = in.read(buffer); read > 0; read = in.read(buffer)) {
                    for (int i = 0; i < read; i++) {
                        if (buffer[i] > ' ' || buffer[i] == GZIP_START) {
                            return buffer[i];
                        }
                    }
                }
                return -1;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Returns the charset that the bytes are read in: the one that their byte-order mark names, if they have one. */
        public Charset charset() throws IOException {
            try (BOMInputStream in = pastMark()) {
                return charsetOf(in);
            }
        }

        @Override
        public boolean isMarked() throws IOException {
            try (BOMInputStream in = pastMark()) {
                return in.hasBOM() && (declared == null || declared.equals(StandardCharsets.UTF_8));
            }
        }

        private BOMInputStream pastMark() throws IOException {
            return BOMInputStream.builder()
                    .setInputStream(source.open())
                    .setByteOrderMarks(
                            ByteOrderMark.UTF_8,
                            ByteOrderMark.UTF_16LE,
                            ByteOrderMark.UTF_16BE,
                            ByteOrderMark.UTF_32LE,
                            ByteOrderMark.UTF_32BE)
                    .get();
        }

        private Charset charsetOf(BOMInputStream in) throws IOException {
            return in.hasBOM()
                    ? Charset.forName(in.getBOMCharsetName())
                    : requireNonNullElse(declared, StandardCharsets.UTF_8);
        }

        @Override
        public Reader reader() throws IOException {
            BOMInputStream in = pastMark();
            return new InputStreamReader(in, charsetOf(in).newDecoder());
        }
    }
}
