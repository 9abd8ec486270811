package io.cacheport.format;

import io.cacheport.sheet.Sheet;
import org.jspecify.annotations.Nullable;

/** The formats that a message and its reply can have. */
public enum Format {
    /** One object, an array of objects, or JSON Lines. */
    JSON("application/json") {
        @Override
        public Message open(Sheet sheet, Body body) {
            return new JsonMessage(sheet, body);
        }
    };

    private final String contentType;

    Format(String contentType) {
        this.contentType = contentType;
    }

    /** Returns the media type of a reply. */
    public String contentType() {
        return contentType;
    }

    /** Takes a body as a message in this format. Nothing is read yet. An empty body serves to write replies alone. */
    public abstract Message open(Sheet sheet, Body body);

    /** Returns the format that a content type or else a file's extension names, or else the one the body starts as. */
    public static Format of(@Nullable String contentType, @Nullable String fileName, Body body) {
        return JSON;
    }
}
