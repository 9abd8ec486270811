package io.cacheport.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The URL of a loader, with a place for each key field: {@code https://host/rates/{currency}}. The places are in its
 * path or query, and a value is percent-encoded, so it is only ever text there. No fault quotes the URL, which may have
 * a password.
 */
public final class UrlTemplate {
    /** Why a loader on the web has no {@code batch}. */
    public static final String TAKES_NO_BATCH = "is not for a URL, which stands for one key; take it out";

    private static final Pattern WEB = Pattern.compile("(?is)https?:.*");
    private static final Pattern PARTS = Pattern.compile("(?s)([^/]*//[^/?#]*)([^?#]*)([^#]*)(?:#.*)?");
    private static final Pattern PLACE = Pattern.compile("\\{([\\p{L}\\p{N}_ .-]+)}");

    /** Some servers decode a slash or backslash before they resolve dots. */
    private static final Pattern DOT_SEGMENT = Pattern.compile("(?i)(^|%2F|%5C)(\\.|%2E){1,2}($|%2F|%5C|;|%3B)");

    private final String origin;
    private final List<String> segments;
    private final String query;
    private final Map<String, Field> places = new HashMap<>();

    /**
     * Reads a URL whose placeholders have been resolved.
     *
     * @throws ValueException if it is faulty, or its places are not just the key fields
     */
    public UrlTemplate(String url, List<Field> keyFields) {
        Matcher parts = PARTS.matcher(url);
        if (!parts.matches()) {
            throw ValueException.invalid("has no host; write it as https://host/path/{field}");
        }
        origin = parts.group(1);
        segments = List.of(parts.group(2).split("/", -1));
        query = parts.group(3);
        if (PLACE.matcher(origin).find()) {
            throw ValueException.invalid(
                    "has a field in its host, which no key may choose; put it in the path or query");
        }
        PLACE.matcher(parts.group(2) + query)
                .results()
                .forEach(place -> places.put(place.group(1), keyField(place.group(1), keyFields)));
        checkSyntax();
        for (Field field : keyFields) {
            if (!places.containsValue(field)) {
                throw ValueException.invalid("has no place for the key field " + Words.quote(field.name())
                        + ", so different keys would get one answer; put {" + field.name() + "} in its path or query");
            }
        }
    }

    /** Whether a URI is to be fetched with a GET, rather than to be taken for a Camel endpoint. */
    public static boolean isWeb(String uri) {
        return WEB.matcher(uri).matches();
    }

    /** Checks a sheet's loader, as far as it has no placeholders. */
    static void check(SheetText sheet, List<Field> fields) {
        String at = sheet.json().path("loader").isObject() ? "/loader/uri" : "/loader";
        String uri = sheet.json().at(at).asText();
        if (isWeb(uri) && sheet.json().path("loader").has("batch")) {
            sheet.fault("/loader/batch", TAKES_NO_BATCH);
        }
        if (isWeb(uri) && !uri.contains("{{")) {
            sheet.read(
                    at,
                    url -> new UrlTemplate(
                            url, fields.stream().filter(Field::isKey).toList()));
        }
    }

    /** Returns its start, up to the path. */
    public String origin() {
        return origin;
    }

    private static Field keyField(String name, List<Field> keyFields) {
        return keyFields.stream()
                .filter(field -> field.isNamed(name))
                .findAny()
                .orElseThrow(() -> ValueException.invalid("has {" + name + "}, which is no key field; "
                        + Words.didYouMean(
                                name, keyFields.stream().map(Field::name).toList())));
    }

    /** The sample is no hex digit, so a value can't complete a stray {@code %}. */
    private void checkSyntax() {
        try {
            new URI(origin + filled(String.join("/", segments) + query, field -> "x"));
        } catch (URISyntaxException e) {
            throw ValueException.invalid("is a faulty URL (" + e.getReason() + "); percent-encode all but its {fields},"
                    + " as in %20 for a space, and %25, %2F, %3F and %23 for a password's %, /, ? and #");
        }
    }

    /**
     * Returns the URL of a key, or null if it can have none. An empty segment, {@code .} and {@code ..} would lead to
     * another path, however they were encoded.
     */
    public @Nullable String urlOf(Function<Field, String> values) {
        StringBuilder url = new StringBuilder(origin);
        for (String segment : segments.subList(1, segments.size())) {
            String text = filled(segment, values);
            if (!text.equals(segment)
                    && (text.isEmpty() || DOT_SEGMENT.matcher(text).find())) {
                return null;
            }
            url.append('/').append(text);
        }
        return url.append(filled(query, values)).toString();
    }

    private String filled(String text, Function<Field, String> values) {
        return PLACE.matcher(text)
                .replaceAll(place -> encoded(values.apply(requireNonNull(places.get(place.group(1))))));
    }

    /** A form's encoding differs from a URL's in the space and the star. */
    private static String encoded(String value) {
        return URLEncoder.encode(value, UTF_8).replace("+", "%20").replace("*", "%2A");
    }
}
