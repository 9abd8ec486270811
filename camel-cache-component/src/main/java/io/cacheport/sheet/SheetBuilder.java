package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.value.Words;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * Builds a {@link Sheet} in Java.
 *
 * <pre>{@code
 * Sheet prices = Sheet.named("prices")
 *         .key("sku", FieldType.STRING)
 *         .data("price", FieldType.DECIMAL)
 *         .threshold(10_000)
 *         .build();
 * }</pre>
 */
public final class SheetBuilder {
    private final ObjectNode json = JsonNodeFactory.instance.objectNode();
    private ObjectNode lastField = json;

    SheetBuilder(String name) {
        json.put("name", name);
    }

    SheetBuilder(ObjectNode members) {
        json.setAll(members);
    }

    /** Adds a key field. */
    public SheetBuilder key(String name, FieldType type) {
        field(name, type).put("key", true);
        return this;
    }

    /** Adds a data field. */
    public SheetBuilder data(String name, FieldType type) {
        field(name, type);
        return this;
    }

    /** Adds a data field that every write computes. */
    public SheetBuilder computed(String name, FieldType type, String expression) {
        field(name, type).put("compute", expression);
        return this;
    }

    /** Gives the date or timestamp field just added a pattern that input may also use. */
    public SheetBuilder format(String pattern) {
        lastField.put("format", pattern);
        return this;
    }

    /** Gives the field just added another name, or a path, that also gives it. */
    public SheetBuilder from(String path) {
        lastField.put("from", path);
        return this;
    }

    /** Lets a whole table, or a put, come without the data field just added. */
    public SheetBuilder optional() {
        lastField.put("optional", true);
        return this;
    }

    /** Has the string key field just added compared without regard to case. */
    public SheetBuilder ignoreCase() {
        lastField.put("ignoreCase", true);
        return this;
    }

    /** Has lookups match the key field just added in this way, rather than exactly. */
    public SheetBuilder match(Matching.Kind kind) {
        lastField.put("match", Words.of(kind));
        return this;
    }

    /** Names the data field that ends the range of the {@code floor} field just added. */
    public SheetBuilder until(String field) {
        lastField.put("until", field);
        return this;
    }

    /** As {@link #until}, but the end's own value is in the range. */
    public SheetBuilder through(String field) {
        lastField.put("through", field);
        return this;
    }

    /**
     * Cuts the timestamp or date key field just added back to its {@code minute}, {@code hour}, {@code day},
     * {@code week}, {@code month} or {@code year}.
     */
    public SheetBuilder truncate(String period) {
        lastField.put("truncate", period);
        return this;
    }

    /** Lets entries be looked up by the data field just added. */
    public SheetBuilder index() {
        lastField.put("index", true);
        return this;
    }

    /** As {@link #index}, and lets no two entries have the same value. */
    public SheetBuilder unique() {
        lastField.put("index", "unique");
        return this;
    }

    /** Adds a rule that every entry must keep, and the message for a sender whose write would break it. */
    public SheetBuilder check(String rule, String message) {
        json.withArrayProperty("checks").addObject().put("rule", rule).put("message", message);
        return this;
    }

    /** Names the data field whose value rises with each change, so that a late change is not applied. */
    public SheetBuilder version(String field) {
        return set("version.field", field);
    }

    /** Names the document or the Camel endpoint that the whole table is loaded from. */
    public SheetBuilder source(String uri) {
        return set("source.uri", uri);
    }

    /**
     * Sets a member by the name that the manual gives it, such as {@code input.zone} or {@code loader.batch}.
     *
     * @param value text, a number, a boolean or a list; anything else, such as a duration, stands for its text
     */
    public SheetBuilder set(String member, Object value) {
        String[] path = member.split("\\.", 2);
        JsonNode node = value instanceof Number || value instanceof Boolean || value instanceof Collection
                ? SheetText.MAPPER.valueToTree(value)
                : json.textNode(value.toString());
        (path.length == 1 ? json : json.withObjectProperty(path[0])).set(path[path.length - 1], node);
        return this;
    }

    private ObjectNode field(String name, FieldType type) {
        lastField =
                json.withArrayProperty("fields").addObject().put("name", name).put("type", Words.of(type));
        return lastField;
    }

    /** Holds at most this many entries, removing the one added longest ago. */
    public SheetBuilder threshold(int entries) {
        json.putObject("threshold").put("entries", entries);
        return this;
    }

    /** Holds at most this many entries. */
    public SheetBuilder threshold(int entries, Threshold.Remove remove) {
        json.putObject("threshold").put("entries", entries).put("remove", Words.of(remove));
        return this;
    }

    /** Sets what a write does to the stored data fields that it leaves out. */
    public SheetBuilder update(Sheet.Update update) {
        json.put("update", Words.of(update));
        return this;
    }

    /** Ends an entry this long after its last write. */
    public SheetBuilder expireAfterWrite(Duration duration) {
        json.withObjectProperty("expire").put("afterWrite", duration.toString());
        return this;
    }

    /** Ends an entry this long after it was last written or found. */
    public SheetBuilder expireAfterAccess(Duration duration) {
        json.withObjectProperty("expire").put("afterAccess", duration.toString());
        return this;
    }

    /** Ends an entry this long after it was added, whatever is written to it later. */
    public SheetBuilder expireAfterAdd(Duration duration) {
        return set("expire.afterAdd", duration);
    }

    /** Names the data field that gives an entry's life in seconds, or its end as a timestamp. */
    public SheetBuilder expireField(String field) {
        return set("expire.field", field);
    }

    /** Spreads the cache over this many parts. */
    public SheetBuilder shards(int shards) {
        json.put("shards", shards);
        return this;
    }

    /** Names the key fields that choose an entry's shard. */
    public SheetBuilder shardBy(String... keyFields) {
        List.of(keyFields).forEach(json.putArray("shardBy")::add);
        return this;
    }

    /** Names the Camel endpoint that is asked on a miss. */
    public SheetBuilder loader(String endpoint) {
        return set("loader.uri", endpoint);
    }

    /** Sets who shares the table. */
    public SheetBuilder scope(Sheet.Scope scope) {
        json.put("scope", Words.of(scope));
        return this;
    }

    /** Keeps the table in the component's database too, so that it outlives a restart. */
    public SheetBuilder persist() {
        return set("persist", true);
    }

    /** Gives the values of a stored field to a field of this sheet. */
    public SheetBuilder migrateRename(String stored, String field) {
        json.withObjectProperty("migrate").withObjectProperty("rename").put(stored, field);
        return this;
    }

    /** Lets the values go of a stored field that this sheet lacks. */
    public SheetBuilder migrateDrop(String stored) {
        json.withObjectProperty("migrate").withArrayProperty("drop").add(stored);
        return this;
    }

    /** Lets this sheet's threshold and expiry remove the entries that were stored under another. */
    public SheetBuilder migrateEvict() {
        return set("migrate.evict", true);
    }

    /** Sets what the cache holds. */
    public SheetBuilder kind(Sheet.Kind kind) {
        json.put("kind", Words.of(kind));
        return this;
    }

    /**
     * Checks the sheet and returns it.
     *
     * @throws SheetException with every fault
     */
    public Sheet build() {
        return SheetReader.read(SheetText.of(json.deepCopy()), null);
    }
}
