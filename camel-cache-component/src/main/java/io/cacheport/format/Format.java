package io.cacheport.format;

import io.cacheport.format.csv.CsvMessage;
import io.cacheport.format.json.JsonMessage;
import io.cacheport.format.xml.XmlMessage;
import io.cacheport.sheet.Sheet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The formats that a message and its reply can have. */
public enum Format {
    /** One object, an array of objects, or JSON Lines. */
    JSON("application/json", "json|jsonl|ndjson|jsonlines") {
        @Override
        public FormattedMessage open(Sheet sheet, Body body) {
            return new JsonMessage(sheet, body);
        }
    },
    /** A {@code Cache} element that holds a {@code CacheEntry} for each entry. */
    XML("application/xml", "xml") {
        @Override
        public FormattedMessage open(Sheet sheet, Body body) {
            return new XmlMessage(sheet, body);
        }
    },
    /** A header row and a row for each entry, answered with commas between cells. */
    CSV("text/csv", "csv|comma-separated-values") {
        @Override
        public FormattedMessage open(Sheet sheet, Body body) {
            return new CsvMessage(sheet, body, ',');
        }
    },
    /** As {@link #CSV}, answered with tabs between cells. */
    TSV("text/tab-separated-values", "tsv|tab|tab-separated-values") {
        @Override
        public FormattedMessage open(Sheet sheet, Body body) {
            return new CsvMessage(sheet, body, '\t');
        }
    };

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
    public abstract FormattedMessage open(Sheet sheet, Body body);

    /** Returns the format that a content type or else a file's extension names, or else the one the body starts as. */
    public static Format of(@Nullable String contentType, @Nullable String fileName, Body body) {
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
        return body.firstMark() == '<' ? XML : JSON;
    }
}
