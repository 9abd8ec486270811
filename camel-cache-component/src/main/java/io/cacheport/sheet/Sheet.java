package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.formula.Formula;
import io.cacheport.value.Words;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A property sheet: the fields and settings of one cache. Immutable, and valid unless it was {@link #stored}. */
public final class Sheet {

    /** The most key fields that a table has. */
    public static final int MOST_KEY_FIELDS = 32;

    /** What a cache holds. */
    public enum Kind {
        /** Entries made of fields. */
        TABLE,
        /** Any body under a string key. */
        DOCUMENTS
    }

    /** What a write does to the stored data fields that it leaves out. */
    public enum Update {
        /** Keeps them. */
        MERGE,
        /** Drops them. */
        REPLACE
    }

    /** Who shares a table. */
    public enum Scope {
        /** Every server of the cluster. */
        CLUSTER,
        /** Nobody: each server has its own. */
        NODE,
        /** Every server of the cluster, and each answers lookups from a whole copy. */
        REPLICATED
    }

    /** The parts of a sheet that have settings of their own. */
    record Options(
            Input input,
            @Nullable Versioning versioning,
            @Nullable SourceSettings source,
            Loading loading,
            Lookups lookups,
            List<EntryCheck> checks) {}

    private final JsonNode json;
    private final String name;
    private final Kind kind;
    private final @Nullable String location;
    private final @Nullable String loader;
    private final Options options;
    private final FieldNames names;
    private final FieldNames keyNames;
    private final List<Field> dataFields;
    private final List<Field> fields;
    private final List<Field> keyFields;
    private final List<Formula> formulas;
    private final Map<String, Field> byName = new HashMap<>();

    Sheet(JsonNode json, List<Field> fields, List<Formula> formulas, Options options, @Nullable String location) {
        this.json = json;
        this.options = options;
        this.location = location;
        this.name = json.path("name").asText();
        this.kind = Words.constant(Kind.class, json.path("kind").asText("table"));

        this.loader = json.at(json.path("loader").isObject() ? "/loader/uri" : "/loader")
                .textValue();
        this.fields = List.copyOf(fields);
        this.keyFields = fields.stream().filter(Field::isKey).toList();
        this.formulas = List.copyOf(formulas);
        this.dataFields = fields.stream().filter(field -> !field.isKey()).toList();
        this.names = new FieldNames(fields, Map.of());
        this.keyNames = new FieldNames(keyFields, Map.of());
        for (Field field : fields) {
            byName.put(field.name(), field);
            byName.put(Words.fold(field.name()), field);
        }
    }

    /** Starts a sheet in Java. It is checked as a file would be. */
    public static SheetBuilder named(String name) {
        return new SheetBuilder(name);
    }

    /** Starts a sheet with another's name, {@code expire}, {@code persist} and {@code migrate}, and nothing else of it. */
    public static SheetBuilder withStorageOf(Sheet other) {
        ObjectNode json = other.json.deepCopy();
        return new SheetBuilder(json.retain("name", "expire", "persist", "migrate"));
    }

    /**
     * Reads a sheet from a file.
     *
     * @throws SheetException with every fault, if the file is missing or wrong
     */
    public static Sheet read(Path file) {
        try {
            return read(Files.readAllBytes(file), file.toString());
        } catch (NoSuchFileException e) {
            throw new SheetException(List.of(file + ": no such file"));
        } catch (IOException e) {
            throw new SheetException(List.of(file + ": can't be read: " + e.getMessage()));
        }
    }

    /**
     * Reads a sheet from a file's content.
     *
     * @param source the file's name or URI, which faults show and beside which a relative source lies
     * @throws SheetException with every fault
     */
    public static Sheet read(byte[] content, String source) {
        return SheetReader.read(SheetText.parse(content, source), source);
    }

    /**
     * Reads a sheet from JSON text.
     *
     * @throws SheetException with every fault
     */
    public static Sheet parse(String json) {
        return SheetReader.read(SheetText.parse(json.getBytes(StandardCharsets.UTF_8), "sheet"), null);
    }

    /**
     * Reads the text of a sheet that a table was stored with, perhaps by an earlier release. It is held to none of today's
     * rules: a formula, check or setting that can no longer be read is left out, and paths are taken as they were then.
     * That is enough to read the stored entries, which are then given a sheet that has been checked.
     *
     * @throws SheetException if the text is not JSON
     */
    public static Sheet stored(String json) {
        return SheetReader.read(
                SheetText.parse(json.getBytes(StandardCharsets.UTF_8), "sheet").stored(), null);
    }

    /** Returns the cache's name. */
    public String name() {
        return name;
    }

    /** Returns what the cache holds. */
    public Kind kind() {
        return kind;
    }

    /** Returns every field, in the sheet's order. */
    public List<Field> fields() {
        return fields;
    }

    /** Returns the key fields, in the sheet's order. */
    public List<Field> keyFields() {
        return keyFields;
    }

    /** Returns the data fields, in the sheet's order. */
    public List<Field> dataFields() {
        return dataFields;
    }

    /** Finds a field by name, whatever its letter case and surrounding spaces. */
    public @Nullable Field field(String name) {
        Field exact = byName.get(name);
        return exact != null ? exact : byName.get(Words.fold(name));
    }

    /** Returns the names by which a message gives fields. */
    public FieldNames names() {
        return names;
    }

    /** Returns the names by which a record to enrich gives its key. */
    public FieldNames keyNames() {
        return keyNames;
    }

    /** Returns the formulas of the computed fields, in the order they run. */
    public List<Formula> formulas() {
        return formulas;
    }

    /** Whether a formula or a check reads the value that a write gives a field. */
    public boolean isRead(Field field) {
        for (Formula formula : formulas) {
            if (formula.reads(field.position())) {
                return true;
            }
        }
        for (EntryCheck check : checks()) {
            if (check.rule().reads(field.position())) {
                return true;
            }
        }
        return false;
    }

    /** Returns the rules that every entry must keep. */
    public List<EntryCheck> checks() {
        return options.checks;
    }

    /** Returns the ways to find entries other than by an equal key. */
    public Lookups lookups() {
        return options.lookups;
    }

    /** Returns the size limit, if there is one. */
    public @Nullable Threshold threshold() {
        JsonNode threshold = json.get("threshold");
        if (threshold == null) {
            return null;
        }
        String remove = threshold.path("remove").asText("least-recently-added");
        return new Threshold(threshold.path("entries").asInt(), Words.constant(Threshold.Remove.class, remove));
    }

    /** Returns what a write does to the fields that it leaves out. */
    public Update update() {
        return Words.constant(Update.class, json.path("update").asText("merge"));
    }

    /** Returns how long an entry lasts after its last write, if not for ever. */
    public @Nullable Duration expireAfterWrite() {
        return duration("/expire/afterWrite");
    }

    /** Returns how long an entry lasts after it was last written or found, if not for ever. */
    public @Nullable Duration expireAfterAccess() {
        return duration("/expire/afterAccess");
    }

    private @Nullable Duration duration(String pointer) {
        String text = json.at(pointer).textValue();
        return text == null ? null : Duration.parse(text);
    }

    /** Returns how many parts the cache is spread over. */
    public int shards() {
        return json.path("shards").asInt(1);
    }

    /**
     * Returns the key fields that choose an entry's shard, in the sheet's order. Unless the sheet names them, they are
     * those that match exactly, or the whole key if none does.
     */
    public List<Field> shardBy() {
        List<@Nullable Field> named = new ArrayList<>();
        json.path("shardBy").forEach(fieldName -> named.add(field(fieldName.asText())));
        List<Field> chosen = keyFields.stream()
                .filter(field -> named.isEmpty() ? matchesExactly(field) : named.contains(field))
                .toList();
        return chosen.isEmpty() ? keyFields : chosen;
    }

    /** Whether a lookup finds only entries that have just the value that it gives a key field. */
    public boolean matchesExactly(Field field) {
        Matching matching = lookups().matching();
        return matching == null || matching.isExact(field);
    }

    /** Returns the endpoint that is asked on a miss, if there is one. */
    public @Nullable String loader() {
        return loader;
    }

    /** Returns how a loader is asked, be it the sheet's or an endpoint's. */
    public Loading loading() {
        return options.loading;
    }

    /** Returns where the whole table comes from, if from anywhere. */
    public @Nullable SourceSettings source() {
        return options.source;
    }

    /** Returns how late changes are told from new ones, if they are. */
    public @Nullable Versioning versioning() {
        return options.versioning;
    }

    /** Returns what the sheet says of the files and messages that it takes. */
    public Input input() {
        return options.input;
    }

    /** Returns the file or resource that the sheet was read from, if any. */
    public @Nullable String location() {
        return location;
    }

    /** Returns who shares the table. */
    public Scope scope() {
        return Words.constant(Scope.class, json.path("scope").asText("cluster"));
    }

    /** Whether the cache is kept in a database too. */
    public boolean isPersistent() {
        return json.path("persist").asBoolean();
    }

    /** Returns the same sheet for a table that is kept in memory alone. */
    public Sheet inMemory() {
        ObjectNode copy = json.deepCopy();
        copy.remove("persist");
        return new Sheet(copy, fields, formulas, options, location);
    }

    /** Returns the sheet as JSON that {@link #parse} takes back. */
    public String toJson() {
        return json.toString();
    }

    JsonNode json() {
        return json;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other || (other instanceof Sheet sheet && json.equals(sheet.json));
    }

    @Override
    public int hashCode() {
        return json.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
