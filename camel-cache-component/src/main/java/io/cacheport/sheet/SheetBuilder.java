package io.cacheport.sheet;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.value.Words;
import java.time.Duration;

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

    /** Spreads the cache over this many parts. */
    public SheetBuilder shards(int shards) {
        json.put("shards", shards);
        return this;
    }

    /** Names the Camel endpoint that is asked on a miss. */
    public SheetBuilder loader(String endpoint) {
        json.put("loader", endpoint);
        return this;
    }

    /** Sets who shares the table. */
    public SheetBuilder scope(Sheet.Scope scope) {
        json.put("scope", Words.of(scope));
        return this;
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
        return SheetReader.read(SheetSource.of(json.deepCopy()));
    }
}
