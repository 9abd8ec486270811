package io.cacheport.format;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.FormattedMessage;
import io.cacheport.format.csv.CsvMessage;
import io.cacheport.format.json.JsonMessage;
import io.cacheport.format.xml.XmlMessage;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Words;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The formats that a message and its reply can have. */
public enum Format {
    /** One object, an array of objects, or JSON Lines. */
    JSON("application/json", "json|jsonl|ndjson|jsonlines") {
        @Override
        public FormattedMessage open(Sheet sheet, Body body, FormatOptions options) {
            return new JsonMessage(sheet, body, options);
        }
    },
    /** A {@code Cache} element that holds a {@code CacheEntry} for each entry. */
    XML("application/xml", "xml") {
        @Override
        public FormattedMessage open(Sheet sheet, Body body, FormatOptions options) {
            return new XmlMessage(sheet, body, options);
        }
    },
    /** A header row and a row for each entry, answered with commas between cells. */
    CSV("text/csv", "csv|comma-separated-values") {
        @Override
        public FormattedMessage open(Sheet sheet, Body body, FormatOptions options) {
            return new CsvMessage(sheet, body, options, ',');
        }
    },
    /** As {@link #CSV}, answered with tabs between cells. */
    TSV("text/tab-separated-values", "tsv|tab|tab-separated-values") {
        @Override
        public FormattedMessage open(Sheet sheet, Body body, FormatOptions options) {
            return new CsvMessage(sheet, body, options, '\t');
        }
    };

    private static final int START_CHARACTERS = 16;
    private static final Pattern JSON_START = Pattern.compile("\\[?\\{[\"}]|\\[]");
    private static final Pattern XML_START = Pattern.compile("<\\?xml|<Cache[>/x]");

    private final String contentType;
    private final Pattern mediaTypes;
    private final Pattern fileNames;

    Format(String contentType, String names) {
        this.contentType = contentType;
        this.mediaTypes = Pattern.compile("(?i)[^;]*[/+](x-)?(" + names + ")\\s*(;|$)");
        this.fileNames = Pattern.compile("(?is).*\\.(" + names + ")");
    }

    /** Returns the media type of a reply. */
    public String contentType() {
        return contentType;
    }

    /** Takes a body as a message in this format. Nothing is read yet. An empty body serves to write replies alone. */
    public abstract FormattedMessage open(Sheet sheet, Body body, FormatOptions options);

    /** Takes a body as a message that has no options. */
    public FormattedMessage open(Sheet sheet, Body body) {
        return open(sheet, body, FormatOptions.NONE);
    }

    /**
     * Returns the format that a content type or else a file's extension names, or else the one the body starts as. In a
     * route, the content type and file name outlive the body that they came with, so a body that plainly is JSON or XML
     * is taken as that.
     */
    public static Format of(@Nullable String contentType, @Nullable String fileName, Body body) {
        Format named = named(contentType, fileName);
        int mark = body.firstMark();
        if (named == CSV || named == TSV) {
            return mark == '{' || mark == '[' || mark == '<' ? requireNonNullElse(plainly(body), named) : named;
        }
        if (mark == '<' || mark == '{' || mark == '[') {
            return mark == '<' ? XML : JSON;
        }
        // Spreadsheets save tab-separated tables as .txt.
        return named != null
                ? named
                : mark >= 0 && fileName != null && Words.fold(fileName).endsWith(".txt") ? TSV : JSON;
    }

    /** As {@link #of}, for a document that is known to hold entries: one that is neither JSON nor XML is a table. */
    public static Format ofDocument(@Nullable String contentType, @Nullable String fileName, Body body) {
        return of(contentType, named(null, fileName) != null ? fileName : ".txt", body);
    }

    /**
     * Returns JSON or XML if a body plainly is that. A table's first column may be called {@code [id]} or {@code <DATE>}, so
     * its first character is not enough.
     */
    public static @Nullable Format plainly(Body body) {
        CharBuffer start = CharBuffer.allocate(START_CHARACTERS);
        try (Reader reader = body.reader()) {
            for (int c = reader.read(); c >= 0 && start.hasRemaining(); c = reader.read()) {
                if (!Character.isWhitespace(c)) {
                    start.put((char) c);
                }
            }
        } catch (IOException e) {
            return null; // reading the message will say what is wrong with it
        }
        start.flip();
        return JSON_START.matcher(start).lookingAt()
                ? JSON
                : XML_START.matcher(start).lookingAt() ? XML : null;
    }

    /** Returns the format that a content type or else a file's extension names, if either does. */
    public static @Nullable Format named(@Nullable String contentType, @Nullable String fileName) {
        for (Format format : values()) {
            if (contentType != null && format.mediaTypes.matcher(contentType).lookingAt()) {
                return format;
            }
        }
        for (Format format : values()) {
            if (fileName != null && format.fileNames.matcher(fileName).matches()) {
                return format;
            }
        }
        return null;
    }
}
