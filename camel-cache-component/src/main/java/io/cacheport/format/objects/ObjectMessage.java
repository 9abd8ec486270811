package io.cacheport.format.objects;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.util.ClassUtil;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.PlainRecords;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.LazyMap;
import io.cacheport.value.NodePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One message of Java objects. */
public final class ObjectMessage {
    private final Sheet sheet;
    private final Object body;
    private final ObjectMapper mapper;
    private final JavaRecords records;
    private final RecordCopier copier;

    private final FormatOptions options;

    /** Null until the message has anything but plain maps at its top. */
    private @Nullable ObjectPaths paths;

    /** The objects to enrich, kept because an iterator gives them only once. */
    private final List<@Nullable Object> kept = new ArrayList<>();

    private @Nullable PlainRecords plain;
    private boolean hasObjects;

    ObjectMessage(
            Sheet sheet,
            Object body,
            FormatOptions options,
            ObjectMapper mapper,
            JavaRecords records,
            RecordCopier copier) {
        this.options = options;

        this.sheet = sheet;
        this.body = body instanceof Optional<?> optional && optional.isPresent() ? optional.get() : body;
        this.mapper = mapper;
        this.records = records;
        this.copier = copier;
    }

    /**
     * Reads the request.
     *
     * @throws Rejection for anything that is wrong with the objects
     */
    public Request read(RequestBuilder request) throws IOException {
        ObjectEntries entries = new ObjectEntries(request, mapper, records);
        try {
            Iterator<?> several = isPlainMap(body) ? null : ObjectPaths.items(body);
            if (several == null) {
                readRoot(body, entries, request);
            }
            while (several != null && several.hasNext()) {
                readRoot(several.next(), entries, request);
            }
            entries.finish();
        } catch (JsonProcessingException | StackOverflowError e) {
            throw unreadable(request, e); // wrappers that hold each other overflow the stack without nesting any JSON
        }
        if (paths != null) {
            paths.checkFound(request);
        }
        return request.build();
    }

    /** A map of the application's own class may have annotations. */
    static boolean isPlainMap(@Nullable Object value) {
        return value instanceof Map
                && (value.getClass() == LinkedHashMap.class
                        || value instanceof LazyMap
                        || ClassUtil.isJDKClass(value.getClass()));
    }

    /** Whether a root is itself the one record under it, so that there is no path to follow. */
    private boolean isRecord(@Nullable Object root) {
        return options.records() == null && isPlainMap(root);
    }

    private ObjectPaths paths() {
        if (paths == null) {
            paths = new ObjectPaths(records, copier, requireNonNullElse(options.records(), NodePath.ROOT));
        }
        return paths;
    }

    private void readRoot(@Nullable Object root, ObjectEntries entries, RequestBuilder request) throws IOException {
        if (request.intent() == Intent.ENRICH) {
            kept.add(root);
        }
        if (root == null || root instanceof NullNode || Optional.empty().equals(root)) {
            entries.add(null);
        } else if (isRecord(root)) {
            readObject(root, List.of(), entries, request);
        } else {
            readUnder(root, entries, request);
        }
    }

    private void readUnder(Object root, ObjectEntries entries, RequestBuilder request) throws IOException {
        if (plain == null) {
            plain = PlainRecords.of(request);
            if (request.intent() == Intent.ENRICH) {
                paths().refuseStreams(request);
            }
            if (plain.isNamed()) {
                paths().visitNulls();
            }
        }
        PlainRecords values = plain;
        paths().forEachRecord(root, (given, around) -> {
            if (ObjectPaths.isPlainValue(given)) {
                int lists = around.isEmpty() && !given.equals(body) ? 1 : paths().listsAround();
                entries.add(
                        lists <= 1 && values.takes(given instanceof NullNode, lists == 1, hasObjects)
                                ? plainEntry(given, values.fieldFor(lists == 1), around, request)
                                : given);
            } else {
                readObject(given, around, entries, request);
            }
            return given;
        });
    }

    private void readObject(Object given, List<Object> around, ObjectEntries entries, RequestBuilder request)
            throws IOException {
        hasObjects = true;
        Object record = given instanceof SqlValues row
                ? row.entryFor(request.names(), sheet.input().zone())
                : given;
        Object rest =
                isPlainMap(record) && request.names().paths().isEmpty() ? entries.begin((Map<?, ?>) record) : record;
        if (rest != null) {
            entries.add(entryOf(rest, around, request));
        }
    }

    /**
     * Returns the object to read an entry from. Where other fields are allowed, members that give no field are left
     * out, as they can be anything. The value of a path is put under the path's name, as it would be in a table.
     */
    private Object entryOf(Object record, List<Object> around, RequestBuilder request) throws IOException {
        FieldNames names = request.names();
        boolean isPlain =
                !request.takesOtherFields() || (!(record instanceof Map) && request.intent() != Intent.ENRICH);
        if (isPlain && names.paths().isEmpty()) {
            return record;
        }
        Map<Object, @Nullable Object> members = records.ofUse(names, record, request.intent() != Intent.ENRICH);
        if (names.paths().isEmpty()) {
            return members != null ? members : record;
        }
        return withPaths(members != null ? members : records.allMembers(record), record, around, request);
    }

    private Object plainEntry(Object value, @Nullable Field field, List<Object> around, RequestBuilder request)
            throws IOException {
        Map<Object, @Nullable Object> entry = new LinkedHashMap<>();
        if (field == null) {
            request.passOver(NodePath.SELF.toString());
        } else {
            entry.put(request.names().nameOf(field), value);
        }
        return withPaths(entry, value, around, request);
    }

    private Object withPaths(
            Map<Object, @Nullable Object> entry, Object record, List<Object> around, RequestBuilder request)
            throws IOException {
        FieldNames names = request.names();
        for (Map.Entry<Field, NodePath> path : names.paths().entrySet()) {
            List<@Nullable Object> values = paths().values(
                            path.getValue(), record, around, path.getKey().type() == FieldType.JSON, request::passOver);
            entry.entrySet().removeIf(member -> startsPath(member, path.getValue(), names));
            if (!values.isEmpty()) {
                entry.put(path.getValue().toString(), values.size() == 1 ? values.get(0) : values);
            }
        }
        return entry;
    }

    /** Whether a member is there only to hold the start of a path. */
    private boolean startsPath(Map.Entry<Object, @Nullable Object> member, NodePath path, FieldNames names) {
        String name = String.valueOf(member.getKey());
        if (path.steps().isEmpty() || !path.steps().get(0).leadsTo(name) || path.up() > 0) {
            return false;
        }
        FieldNames.Match match = names.match(name);
        return match == null
                ? Control.named(name) == null
                : (match.field().type() != FieldType.JSON
                        && !match.fit().isFrom()
                        && mapper.valueToTree(member.getValue()).isContainerNode());
    }

    private static Rejection unreadable(RequestBuilder request, Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof Rejection rejection) {
                return rejection;
            }
            if (cause instanceof StreamConstraintsException || cause instanceof StackOverflowError) {
                return request.reject(Code.TOO_LARGE, "the objects are nested more than 100 deep, or hold themselves");
            }
        }
        return request.reject(
                Code.MALFORMED,
                "the objects can't be read as entries: "
                        + (thrown instanceof JsonProcessingException e ? Json.complaint(e) : thrown));
    }

    /** Returns the message in its own shape, with a copy in place of each record that gains data from the rows. */
    public Object enriched(List<Row> rows) throws IOException {
        EnrichmentData enrichment = new EnrichmentData(sheet, options, rows);
        String into = options.into();
        ObjectPaths.RecordVisitor copying = (record, around) -> into == null
                ? copier.with(record, enrichment.next())
                : enrichment.fields().isList()
                        ? copier.withList(sheet, record, into, enrichment.nextMatches())
                        : copier.withIn(sheet, record, into, enrichment.next());
        List<@Nullable Object> enriched = new ArrayList<>(kept.size());
        for (Object root : kept) {
            // An array may be of a certain class of maps, and the class of a copy must then fit it.
            enriched.add(
                    root instanceof Map<?, ?> map && isRecord(map) && into == null && !(body instanceof Object[])
                            ? withData(map, enrichment)
                            : paths().forEachRecord(requireNonNull(root), copying));
        }
        return kept.size() == 1 && kept.get(0) == body
                ? requireNonNull(enriched.get(0))
                : ObjectPaths.like(body, enriched);
    }

    private Object withData(Map<?, ?> record, EnrichmentData enrichment) throws IOException {
        Entry found = enrichment.nextEntry();
        EnrichedMap copy = enrichment.hasData(found) ? EnrichedMap.of(record, enrichment, found) : null;
        return copy != null ? copy : copier.with(record, enrichment.dataOf(found));
    }

    /**
     * Returns the records of {@link #enriched} in JSON.
     *
     * @throws Rejection if they hold what JSON can't
     */
    public String enrichedAsJson(List<Row> rows) throws IOException {
        TextCollector out = TextCollector.limited(sheet);
        try (JsonGenerator json = ObjectEntries.WRITERS.createGenerator(out)) {
            mapper.writeValue(json, enriched(rows));
        } catch (JsonProcessingException e) {
            throw unreadable(new RequestBuilder(sheet, Intent.ENRICH), e);
        }
        return out.toString();
    }
}
