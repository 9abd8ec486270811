package io.cacheport.documents;

import io.cacheport.sheet.Words;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The content type that a document is saved with, if any. It is given back as a header, so it must be fit for one. */
record MediaType(@Nullable String header) {
    private static final Pattern FIT_FOR_HEADER = Pattern.compile("[\\t\\x20-\\x7e]{0,1000}");
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=\\s*\"?([^\\s;\"]+)");

    static final MediaType JSON = new MediaType("application/json");

    MediaType {
        if (header != null && !FIT_FOR_HEADER.matcher(header).matches()) {
            throw new Rejection(
                    Code.INVALID_VALUE,
                    "the content type must be one short line of ASCII, but is " + Words.quote(header));
        }
    }

    boolean is(String name) {
        return essence().equals(name);
    }

    boolean isJson() {
        return essence().endsWith("/json") || essence().endsWith("+json");
    }

    private String essence() {
        return header == null ? "" : header.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    Charset charset() {
        Matcher named = CHARSET.matcher(header == null ? "" : header);
        try {
            return named.find() ? Charset.forName(named.group(1)) : StandardCharsets.UTF_8;
        } catch (IllegalArgumentException e) {
            throw new Rejection(
                    Code.MALFORMED,
                    "there is no charset " + Words.quote(named.group(1)) + "; name one such as UTF-8 or windows-1252");
        }
    }
}
