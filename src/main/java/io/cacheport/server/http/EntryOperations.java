package io.cacheport.server.http;

import static io.cacheport.server.http.ApiRequest.CURSOR;
import static io.cacheport.server.http.ApiRequest.LIMIT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.cacheport.camel.DocumentCache;
import io.cacheport.camel.LookupPage;
import io.cacheport.camel.MissedKey;
import io.cacheport.camel.TableCache;
import io.cacheport.format.ExportFormat;
import io.cacheport.format.Format;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.value.Json;
import io.cacheport.value.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a cache holds: entries looked up, a page at a time, or exported; the keys that it lacks; and the keys of documents. */
final class EntryOperations {
    private static final String SEARCH = "$search";
    private static final Set<String> PAGING = Set.of(LIMIT, CURSOR, SEARCH);
    private static final int DEFAULT_LIMIT = 100;
    private static final int MOST_LISTED = 1000;

    private final MessageOperations messages;

    EntryOperations(MessageOperations messages) {
        this.messages = messages;
    }

    HttpReply find(ApiRequest request) throws IOException {
        TableCache cache = (TableCache) request.cache(Sheet.Kind.TABLE);
        List<Map.Entry<String, String>> fields = request.query().stream()
                .filter(parameter -> isForTheEntry(cache.sheet(), parameter.getKey()))
                .toList();
        return fields.isEmpty() ? page(request, cache) : lookUp(request, cache, fields);
    }

    /** A name that the sheet lacks is left for the cache to reject: a typo must not list every entry. */
    private static boolean isForTheEntry(Sheet sheet, String name) {
        String folded = Words.fold(name);
        return sheet.field(name) != null || !(PAGING.contains(folded) || folded.startsWith("camel"));
    }

    private static HttpReply page(ApiRequest request, TableCache cache) {
        int limit = request.number(LIMIT, 1, Limits.ROWS, DEFAULT_LIMIT);
        reservePage(request);
        TableCache.EntryPage page = withCursor(() -> cache.search(search(request), request.parameter(CURSOR), limit));
        String text = page.rows().toString();
        request.reservation().shrinkTo((long) Character.BYTES * text.length());
        HttpReply rows = HttpReply.of(200, Format.JSON, text);
        return paged(rows, request, limit, page.next(), page.total());
    }

    private static String search(ApiRequest request) {
        return requireNonNullElse(request.parameter(SEARCH), "");
    }

    private static void reservePage(ApiRequest request) {
        request.reserve(Math.min(HeapEstimates.PAGE, request.reservation().most() / 2));
    }

    private HttpReply lookUp(ApiRequest request, TableCache cache, List<Map.Entry<String, String>> fields)
            throws IOException {
        int limit = request.number(LIMIT, 1, Limits.ROWS, Limits.ROWS);
        String cursor = request.parameter(CURSOR);
        LookupPage page =
                cursor == null && limit == Limits.ROWS && search(request).isEmpty()
                        ? null
                        : withCursor(() -> new LookupPage(cache.sheet(), search(request), cursor, limit));
        HttpReply rows = HttpReply.of(200, Format.JSON, messages.lookUp(request, entry(cache.sheet(), fields), page));
        return page == null ? rows : paged(rows, request, limit, page.next(), page.total());
    }

    private static <T> T withCursor(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (IllegalArgumentException e) {
            throw new HttpRefusal(400, String.valueOf(e.getMessage()));
        }
    }

    /** Returns the query as an entry in JSON. The data fields that have an index go into its {@code $where}. */
    private static String entry(Sheet sheet, List<Map.Entry<String, String>> fields) throws IOException {
        Map<Boolean, List<Map.Entry<String, String>>> byIndex =
                fields.stream().collect(Collectors.partitioningBy(field -> isIndexed(sheet, field.getKey())));
        StringWriter entry = new StringWriter();
        try (JsonGenerator json = Json.FACTORY.createGenerator(entry)) {
            json.writeStartObject();
            write(requireNonNull(byIndex.get(false)), json);
            if (!requireNonNull(byIndex.get(true)).isEmpty()) {
                json.writeObjectFieldStart("$where");
                write(requireNonNull(byIndex.get(true)), json);
                json.writeEndObject();
            }
            json.writeEndObject();
        }
        return entry.toString();
    }

    private static boolean isIndexed(Sheet sheet, String name) {
        Field field = sheet.field(name);
        return field != null && sheet.lookups().indexed().contains(field);
    }

    private static void write(List<Map.Entry<String, String>> fields, JsonGenerator json) throws IOException {
        for (Map.Entry<String, String> field : fields) {
            json.writeStringField(field.getKey(), field.getValue());
        }
    }

    private static HttpReply paged(HttpReply rows, ApiRequest request, int limit, @Nullable String next, long total) {
        Sheet sheet = request.cache().sheet();
        List<Map.Entry<String, String>> filter = request.query().stream()
                .filter(parameter ->
                        isForTheEntry(sheet, parameter.getKey()) || SEARCH.equalsIgnoreCase(parameter.getKey()))
                .toList();
        HttpReply counted = rows.with("X-Total-Count", Long.toString(total));
        return next == null ? counted : counted.withNext("/caches/" + sheet.name() + "/entries", filter, limit, next);
    }

    static HttpReply documents(ApiRequest request) {
        DocumentCache cache = (DocumentCache) request.cache(Sheet.Kind.DOCUMENTS);
        int limit = request.number(LIMIT, 1, MOST_LISTED, DEFAULT_LIMIT);
        reservePage(request);
        List<DocumentCache.Listed> found = cache.readableFromApi(request.parameter(CURSOR), limit + 1);
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        found.stream()
                .limit(limit)
                .forEach(document -> json.addObject()
                        .put("key", document.key())
                        .put("bytes", document.bytes())
                        .put("contentType", document.contentType()));
        HttpReply page = HttpReply.json(200, json);
        return found.size() <= limit
                ? page
                : page.withNext(
                        "/caches/" + cache.sheet().name() + "/documents",
                        List.of(),
                        limit,
                        found.get(limit - 1).key());
    }

    static HttpReply misses(ApiRequest request) {
        TableCache cache = (TableCache) request.cache(Sheet.Kind.TABLE);
        int limit = request.number(LIMIT, 1, MOST_LISTED, DEFAULT_LIMIT);
        reservePage(request);
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        for (MissedKey missed : cache.misses(limit)) {
            ObjectNode row = json.addObject();
            ObjectNode key = row.putObject("key");
            missed.key().forEach((name, value) -> key.putRawValue(name, new RawValue(asJson(value))));
            row.put("count", missed.count()).put("last", missed.last().toString());
        }
        return HttpReply.json(200, json);
    }

    private static String asJson(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof Number || value instanceof Boolean ? value.toString() : Json.quote(value.toString());
    }

    static HttpReply export(ApiRequest request) throws IOException {
        TableCache cache = (TableCache) request.cache(Sheet.Kind.TABLE);
        ExportFormat format = exportFormat(request);
        reservePage(request);
        try {
            return HttpReply.stream(format.contentType(), withFirstPage(cache.export(format)))
                    .with(
                            "Content-Disposition",
                            "attachment; filename=\"" + cache.sheet().name() + "." + format.extension() + '"');
        } catch (Rejection doesNotFit) {
            throw new HttpRefusal(400, String.valueOf(doesNotFit.getMessage()));
        }
    }

    private static ExportFormat exportFormat(ApiRequest request) {
        String name = requireNonNullElse(request.parameter("format"), "jsonl");
        String escapes = requireNonNullElse(request.parameter("escapeFormulas"), "true");
        if (!escapes.matches("(?i)true|false")) {
            throw new HttpRefusal(400, "escapeFormulas must be true or false, but is " + Words.quote(escapes));
        }
        return switch (Words.fold(name)) {
            case "jsonl" -> ExportFormat.JSONL;
            case "csv" -> Boolean.parseBoolean(escapes) ? ExportFormat.CSV : ExportFormat.PLAIN_CSV;
            case "xlsx" -> ExportFormat.XLSX;
            default -> throw new HttpRefusal(400, "format must be jsonl, csv or xlsx, but is " + Words.quote(name));
        };
    }

    /**
     * Fetches the first page before the status is sent, so that a store that can't be reached can still be reported by
     * it.
     */
    private static InputStream withFirstPage(InputStream export) throws IOException {
        PushbackInputStream stream = new PushbackInputStream(export);
        int first = stream.read();
        if (first >= 0) {
            stream.unread(first);
        }
        return stream;
    }
}
