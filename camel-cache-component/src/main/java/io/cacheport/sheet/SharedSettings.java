package io.cacheport.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.value.Sha256;
import io.cacheport.value.Words;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What all servers of a cluster must have alike in a sheet. How input is read, a source, a loader's endpoint,
 * descriptions and the order of data fields may differ from server to server.
 */
final class SharedSettings {
    static final String ABSENT = "absent";

    private SharedSettings() {}

    /** Returns the settings that a running table can't change, by name. The order is that of some of the computed fields. */
    static Map<String, Object> fixed(Sheet sheet, Predicate<String> ofField) {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("kind", Words.of(sheet.kind()));
        settings.put("scope", Words.of(sheet.scope()));
        settings.put("persist", show(sheet.isPersistent()));
        settings.put("shards", show(sheet.shards()));
        settings.put("update", Words.of(sheet.update()));
        settings.put("expire.afterWrite", show(sheet.expireAfterWrite()));
        settings.put("expire.afterAccess", show(sheet.expireAfterAccess()));
        settings.put("checks", show(sheet.json().get("checks")));
        settings.put("version", show(sheet.json().get("version")));
        settings.put("loader.rememberMisses", show(sheet.loading().rememberMisses()));
        settings.put("loader.refreshAfter", show(sheet.loading().refreshAfter()));
        settings.put("loader.staleIfError", show(sheet.loading().staleIfError()));
        settings.put("the key", sheet.keyFields().toString());
        List<String> computed = sheet.formulas().stream()
                .map(formula -> formula.field().name())
                .filter(ofField)
                .toList();
        settings.put("the order of computed fields", show(computed));
        return settings;
    }

    static String describe(Sheet sheet, @Nullable Field field) {
        if (field == null) {
            return ABSENT;
        }
        JsonNode json = sheet.json().path("fields").get(field.position());
        return field.type()
                + (field.compute() == null ? "" : " computed as " + field.compute())
                + Stream.of("ignoreCase", "match", "until", "truncate", "index")
                        .filter(member -> json.path(member).asBoolean(json.has(member)))
                        .map(member -> " with " + member + " " + json.get(member))
                        .collect(Collectors.joining());
    }

    /** Shards store this hash, so what goes into it must stay as it is. A setting that is absent is left out. */
    static long hash(Sheet sheet) {
        // A shard puts new computed fields last, wherever a server has them, so their order is left out.
        Map<String, Object> all = new TreeMap<>(fixed(sheet, name -> false));
        sheet.fields().forEach(field -> all.put("field " + Words.fold(field.name()), describe(sheet, field)));
        Threshold threshold = sheet.threshold();
        all.put("threshold", threshold == null ? ABSENT : threshold.entries() + " " + Words.of(threshold.remove()));
        all.put("migrate", show(sheet.json().get("migrate")));
        all.values().removeIf(ABSENT::equals);
        return ByteBuffer.wrap(Sha256.start().digest(all.toString().getBytes(UTF_8)))
                .getLong();
    }

    private static Object show(@Nullable Object value) {
        return value == null ? ABSENT : value;
    }
}
