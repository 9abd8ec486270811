package io.cacheport.format.common;

import io.cacheport.table.Fault.Code;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.NodePath;
import io.cacheport.value.Words;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Locale;

/** The rejections of a whole message that read the same in every format. */
public final class MessageRejections {
    /** The most characters in one value. A parser holds several copies of it, so a small heap lowers this. */
    public static final int LONGEST_VALUE = (int) Math.min(Limits.MESSAGE_BYTES, Limits.HEAP_BYTES / 4);

    /** A code point that Unicode sets aside for a program's own use. */
    private static final char BAD_BYTES = '\uffff';

    private MessageRejections() {}

    public static Rejection malformed(RequestBuilder request, long line, long column, String what) {
        return request.reject(
                Code.MALFORMED, "at line " + Math.max(line, 1) + ", column " + Math.max(column, 1) + ", " + what);
    }

    public static Rejection empty(RequestBuilder request, String expected) {
        return malformed(request, 1, 1, "the message is empty; send " + expected);
    }

    /**
     * Returns the rejection of a message in which no object has the member that the {@code records} path names at this
     * level.
     */
    static Rejection noRecords(RequestBuilder request, NodePath records, int level) {
        return request.reject(
                Code.MISSING_DATA,
                "\"records\" is " + Words.quote(records.toString()) + ", but there is no "
                        + Words.quote(records.steps().get(level).toString()) + " in "
                        + (level == 0
                                ? "the body's root"
                                : Words.quote(records.steps().get(level - 1).toString())));
    }

    /** Returns the rejection of a message whose {@code records} path looks like a misspelling of a path that it has. */
    static Rejection misspeltRecords(RequestBuilder request, NodePath records, NodePath meant) {
        return request.reject(
                Code.MISSING_DATA,
                "\"records\" is " + Words.quote(records.toString()) + ", which leads nowhere; write "
                        + Words.quote(meant.toString()) + ": a path has / between its steps, and their case matters");
    }

    public static Rejection tooDeep(RequestBuilder request) {
        return request.reject(Code.TOO_LARGE, "the message is nested more than 100 deep");
    }

    public static Rejection tooLong(RequestBuilder request) {
        return tooLong(request, "a value", LONGEST_VALUE);
    }

    public static Rejection tooLong(RequestBuilder request, String what, int longest) {
        return request.reject(
                Code.TOO_LARGE,
                String.format(
                        Locale.ROOT,
                        "the message has %s of more than %,d characters; shorten it, or raise -Xmx",
                        what,
                        longest));
    }

    /** Reads the bytes once more, as a decoder that fails does not say where. */
    public static Rejection wrongCharset(RequestBuilder request, Body.Bytes body) throws IOException {
        Charset charset = body.charset();
        CharsetDecoder marking = charset.newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(String.valueOf(BAD_BYTES));
        int line = 1;
        int column = 1;
        try (Reader reader = new InputStreamReader(body.source().open(), marking)) {
            char[] buffer = new char[8192];
            char last = 0;
            for (int read = reader.read(buffer); read > 0 && last != BAD_BYTES; read = reader.read(buffer)) {
                for (int i = 0; i < read && last != BAD_BYTES; i++) {
                    char c = buffer[i];
                    line += c == '\r' || (c == '\n' && last != '\r') ? 1 : 0;
                    column = c == '\r' || c == '\n' ? 1 : column + (c == BAD_BYTES || c == '\ufeff' ? 0 : 1);
                    last = c;
                }
            }
        }
        return malformed(
                request,
                line,
                column,
                "the bytes are not " + charset + "; save the message as " + charset
                        + ", or name its charset in the content type (; charset=windows-1252), with --charset,"
                        + " in the header CamelCharsetName, or as a source's \"charset\"");
    }
}
