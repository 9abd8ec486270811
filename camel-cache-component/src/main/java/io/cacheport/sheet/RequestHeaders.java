package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.value.ValueException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The {@code headers} of a loader or source on the web. Their values are secrets, so no fault quotes one. */
public enum RequestHeaders {
    /** Those of {@code loader}. */
    LOADER("loader"),
    /** Those of {@code source}. */
    SOURCE("source");

    private static final Pattern NAME = Pattern.compile("[\\w!#$%&'*+.^`|-]+");
    private static final Pattern VALUE = Pattern.compile("[\\t -~]*");

    /** Java's client would leave these out without a word. */
    private static final Pattern CLIENTS_OWN =
            Pattern.compile("(?i)Host|Connection|Keep-Alive|Upgrade|Via|Origin|Trailer"
                    + "|Content-Length|(Content-)?Transfer-Encoding|Sec-.*|Access-Control-Request-(Method|Headers)");

    private final String member;

    RequestHeaders(String member) {
        this.member = member;
    }

    void check(SheetText sheet) {
        String at = "/" + member + "/headers";
        JsonNode headers = sheet.json().at(at);
        String uri = sheet.json().path(member).path("uri").asText();
        if (!headers.isMissingNode() && !UrlTemplate.isWeb(uri) && !uri.startsWith("{{")) {
            sheet.fault(at, "is for an http: or https: URL; take it out");
        }
        headers.fieldNames().forEachRemaining(name -> {
            if (!NAME.matcher(name).matches()) {
                sheet.fault(at, "has a name that no header can have; write {\"Name\": \"value\"}");
            } else if (CLIENTS_OWN.matcher(name).matches()) {
                sheet.fault(at + "/" + name, "is the client's own to set; take it out");
            }
        });
    }

    /**
     * Returns the headers to send. Space around a value is dropped, as a secret from a file often ends in a line break.
     *
     * @param placeholders resolves those in a text, or throws
     * @throws ValueException if a value can't be sent
     */
    public Map<String, String> resolve(Sheet sheet, UnaryOperator<String> placeholders) {
        Map<String, String> headers = new LinkedHashMap<>();
        sheet.json().path(member).path("headers").properties().forEach(header -> {
            String place = member + ".headers." + header.getKey();
            String value;
            try {
                value = placeholders.apply(header.getValue().asText()).strip();
            } catch (IllegalArgumentException e) {
                // The exception's message quotes the value, so the exception is not kept as the cause.
                throw ValueException.invalid(
                        place + " has a placeholder that is faulty or has no value; set its property or variable");
            }
            if (!VALUE.matcher(value).matches()) {
                throw ValueException.invalid(place + " has a line break, or a character outside ASCII; encode it");
            }
            headers.put(header.getKey(), value);
        });
        return headers;
    }
}
