package io.cacheport.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.value.Sha256;
import io.cacheport.value.Words;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What all servers of a cluster must have alike in a sheet. How input is read, a source, a loader's endpoint and
 * descriptions may differ from server to server.
 */
final class SharedSettings {
    static final String ABSENT = "absent";

    private static final ObjectWriter SORTING = SheetText.MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);
    private static final List<String> OWN_IN_SHEET = List.of("$schema", "description", "input");
    private static final List<String> OWN_IN_FIELD = List.of("description", "from", "format", "ifEmpty", "optional");
    private static final List<String> OWN_IN_LOADER = List.of("uri", "batch", "timeout", "headers", "records");

    private static final List<String> RULES = List.of("scope", "persist", "update", "checks", "threshold", "migrate");

    private SharedSettings() {}

    /** Returns the settings by name, but for the fields. One that a sheet lacks is {@link #ABSENT}. */
    static Map<String, Object> of(Sheet sheet) {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("kind", Words.of(sheet.kind()));
        settings.put("scope", Words.of(sheet.scope()));
        settings.put("persist", show(sheet.isPersistent()));
        settings.put("shards", show(sheet.shards()));
        // The whole key is left out, as it was before there was a choice.
        boolean isByWholeKey = sheet.shards() == 1 || sheet.shardBy().equals(sheet.keyFields());
        settings.put("shardBy", isByWholeKey ? ABSENT : sheet.shardBy().toString());
        settings.put("update", Words.of(sheet.update()));
        settings.put("expire.afterWrite", show(sheet.expireAfterWrite()));
        settings.put("expire.afterAccess", show(sheet.expireAfterAccess()));
        Life life = Life.of(sheet);
        settings.put("expire.afterAdd", show(life.afterAdd()));
        settings.put(
                "expire.field",
                life.field() == null ? ABSENT : Words.quote(life.field().name()));
        settings.put("checks", sorted(sheet, "checks"));
        settings.put("version", sorted(sheet, "version"));
        settings.put("loader.rememberMisses", show(sheet.loading().rememberMisses()));
        settings.put("loader.refreshAfter", show(sheet.loading().refreshAfter()));
        settings.put("loader.staleIfError", show(sheet.loading().staleIfError()));
        settings.put("the key", sheet.keyFields().toString());
        Threshold threshold = sheet.threshold();
        settings.put(
                "threshold",
                threshold == null ? ABSENT : threshold.entries() + " (" + Words.of(threshold.remove()) + ")");
        settings.put("migrate", sorted(sheet, "migrate"));
        return settings;
    }

    /** Returns those of the settings that decide how the entries are kept, and not only what is done with them. */
    static Map<String, Object> ofLayout(Sheet sheet) {
        Map<String, Object> settings = of(sheet);
        settings.keySet().removeAll(RULES);
        Threshold threshold = sheet.threshold();
        settings.put("counts of uses", threshold != null && threshold.countsUses());
        return settings;
    }

    static String describe(Sheet sheet, Field field) {
        return layoutOf(sheet, field) + (field.compute() == null ? "" : " computed as " + field.compute());
    }

    static String layoutOf(Sheet sheet, Field field) {
        return field.type() + membersOf(sheet, field, "ignoreCase", "match", "until", "through", "truncate", "index");
    }

    static String membersOf(Sheet sheet, Field field, String... members) {
        JsonNode json = sheet.json().path("fields").get(field.position());
        return Stream.of(members)
                .filter(member -> json.path(member).asBoolean(json.has(member)))
                .map(member -> " with " + member + " " + json.get(member))
                .collect(Collectors.joining());
    }

    /** Shards store this hash, so what goes into it must stay as it is. A setting that is absent is left out. */
    static long hash(Sheet sheet) {
        Map<String, Object> all = new TreeMap<>(of(sheet));
        for (Field field : sheet.fields()) {
            all.put("field " + field.position(), Words.fold(field.name()) + " " + describe(sheet, field));
        }
        all.values().removeIf(ABSENT::equals);
        return hashOf(all.toString());
    }

    /** Returns a hash of all of a sheet but its endpoints. Shards store it too. */
    static long hashOfWhole(Sheet sheet) {
        ObjectNode json = sheet.json().deepCopy();
        json.remove(List.of("source", "loader"));
        return hashOf(hash(sheet) + sorted(json));
    }

    private static long hashOf(String text) {
        return ByteBuffer.wrap(Sha256.start().digest(text.getBytes(UTF_8))).getLong();
    }

    /** Returns a member's JSON with the members of its objects sorted, as their order means nothing. */
    private static String sorted(Sheet sheet, String member) {
        return sorted(sheet.json().get(member));
    }

    private static String sorted(@Nullable JsonNode json) {
        try {
            return json == null ? ABSENT : SORTING.writeValueAsString(json);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the cluster's sheet with a server's own settings. A field that the server lacks stays as it is. */
    static ObjectNode withOwnSettings(Sheet cluster, Sheet own) {
        ObjectNode json = cluster.json().deepCopy();
        overlay(json, own.json(), OWN_IN_SHEET);
        for (Field field : cluster.fields()) {
            Field ours = own.field(field.name());
            // A format or an ifEmpty suits only the type that it was written for.
            if (ours != null && ours.type() == field.type()) {
                overlay(
                        json.withObject("/fields/" + field.position()),
                        own.json().path("fields").path(ours.position()),
                        OWN_IN_FIELD);
            }
        }
        return withOwnEndpoints(json, cluster, own);
    }

    /** Gives a copy of the cluster's sheet a server's own source and loader, which may be all that it can reach. */
    static ObjectNode withOwnEndpoints(ObjectNode json, Sheet cluster, Sheet own) {
        overlay(json, own.json(), List.of("source"));
        ObjectNode loader = loaderOf(cluster);
        overlay(loader, loaderOf(own), OWN_IN_LOADER);
        // The shared settings of a loader can't stand without a URI, so a server that has none keeps the cluster's.
        if (loader.has("uri")) {
            json.set("loader", loader);
        } else if (loader.isEmpty()) {
            json.remove("loader");
        }
        return json;
    }

    private static void overlay(ObjectNode target, JsonNode own, List<String> members) {
        target.remove(members);
        members.stream().filter(own::has).forEach(member -> target.set(member, own.get(member)));
    }

    /** Returns a copy of the loader's members, also if the sheet gives only its URI. */
    private static ObjectNode loaderOf(Sheet sheet) {
        JsonNode json = sheet.json().path("loader");
        ObjectNode loader = SheetText.MAPPER.createObjectNode();
        if (json instanceof ObjectNode members) {
            loader.setAll(members);
        } else if (json.isTextual()) {
            loader.set("uri", json);
        }
        return loader;
    }

    private static Object show(@Nullable Object value) {
        return value == null ? ABSENT : value;
    }
}
