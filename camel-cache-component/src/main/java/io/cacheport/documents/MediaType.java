package io.cacheport.documents;

import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.value.Text;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The content type that a document is saved with, if any. It is given back as a header, so it must be a valid header
 * value.
 */
record MediaType(@Nullable String header) {
    private static final Pattern FIT_FOR_HEADER = Pattern.compile("[\\t\\x20-\\x7e]{0,1000}");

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
        try {
            return Objects.requireNonNullElse(Text.charset(header, null), StandardCharsets.UTF_8);
        } catch (ValueException e) {
            throw new Rejection(Code.MALFORMED, e.getMessage());
        }
    }
}
