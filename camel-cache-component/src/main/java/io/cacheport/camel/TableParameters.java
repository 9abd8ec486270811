package io.cacheport.camel;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriParams;
import org.jspecify.annotations.Nullable;

/** The options of an endpoint that are for tables. */
@UriParams
public final class TableParameters {
    @UriParam(
            label = "producer,tables",
            description = "Where the message's entries or records are: a path such as /order/lines.")
    private @Nullable String records;

    @UriParam(
            label = "producer,tables",
            description =
                    "On enrich: FIELD:PATH pairs, with commas between, for the key fields (or one unique field) that a record does not hold under their own names.")
    private @Nullable String join;

    @UriParam(
            label = "producer,tables",
            description =
                    "On enrich: the member or element that takes the data; for a table, what the new columns start with.")
    private @Nullable String into;

    @UriParam(
            label = "producer,tables",
            description = "On enrich: the data fields to set, with commas between. By default, all.")
    private @Nullable String fields;

    @UriParam(
            label = "producer,tables",
            description =
                    "On get and enrich: whether to keep going after a miss, or to reject the message as not-found.",
            enums = "keep,reject",
            defaultValue = "keep")
    private @Nullable String onMiss;

    @UriParam(
            label = "producer,tables",
            description = "On replace: whether a message with no entries empties the table.",
            defaultValue = "false")
    private @Nullable Boolean allowEmpty;

    @UriParam(
            label = "producer",
            description =
                    "On clear: whether to forget request ids and offsets too, so that a replay rebuilds the cache.",
            defaultValue = "false")
    private @Nullable Boolean forgetIds;

    @UriParam(
            label = "tables",
            description =
                    "Whether a reply in CSV or TSV puts an apostrophe before a value that a spreadsheet would run.",
            defaultValue = "true")
    private @Nullable Boolean escapeFormulas;

    @UriParam(
            label = "producer,tables",
            description =
                    "On get, put, delete and enrich: key.FIELD is a Simple expression that gives a key field, or on get and enrich one unique field.",
            prefix = "key.",
            multiValue = true)
    private Map<String, Object> keyFields = Map.of();

    @UriParam(
            label = "producer,tables",
            description =
                    "On put with a key: data.FIELD is a Simple expression that gives a data field, or a control such as $ttl.",
            prefix = "data.",
            multiValue = true)
    private Map<String, Object> dataFields = Map.of();

    @UriParam(
            label = "producer,tables",
            description =
                    "On put: a Simple expression that gives the entry's other fields, in any format or as a Java object.")
    private @Nullable String data;

    @UriParam(
            label = "producer,tables",
            description = "With a key: the field whose value is the result, in place of the entry.")
    private @Nullable String field;

    /** Returns the text of each option that is given, and that a message could give too. */
    public Map<MessageOption, String> given() {
        Map<MessageOption, String> given = new EnumMap<>(MessageOption.class);
        for (MessageOption option : MessageOption.values()) {
            Object value = switch (option) {
                case RECORDS -> records;
                case JOIN -> join;
                case INTO -> into;
                case FIELDS -> fields;
                case ON_MISS -> onMiss;
                case ALLOW_EMPTY -> allowEmpty;
                case FORGET_IDS -> forgetIds;
                case ESCAPE_FORMULAS -> escapeFormulas;
            };
            if (value != null) {
                given.put(option, value.toString());
            }
        }
        return given;
    }

    /** Whether a cache of documents can take them. Only {@code forgetIds} is for both kinds. */
    boolean suitDocuments() {
        return Set.of(MessageOption.FORGET_IDS).containsAll(given().keySet())
                && keyFields.isEmpty()
                && dataFields.isEmpty()
                && data == null
                && field == null;
    }

    public @Nullable String getRecords() {
        return records;
    }

    public void setRecords(@Nullable String records) {
        this.records = records;
    }

    public @Nullable String getJoin() {
        return join;
    }

    public void setJoin(@Nullable String join) {
        this.join = join;
    }

    public @Nullable String getInto() {
        return into;
    }

    public void setInto(@Nullable String into) {
        this.into = into;
    }

    public @Nullable String getFields() {
        return fields;
    }

    public void setFields(@Nullable String fields) {
        this.fields = fields;
    }

    public @Nullable String getOnMiss() {
        return onMiss;
    }

    public void setOnMiss(@Nullable String onMiss) {
        this.onMiss = onMiss;
    }

    public @Nullable Boolean getForgetIds() {
        return forgetIds;
    }

    public void setForgetIds(@Nullable Boolean forgetIds) {
        this.forgetIds = forgetIds;
    }

    public @Nullable Boolean getAllowEmpty() {
        return allowEmpty;
    }

    public void setAllowEmpty(@Nullable Boolean allowEmpty) {
        this.allowEmpty = allowEmpty;
    }

    public @Nullable Boolean getEscapeFormulas() {
        return escapeFormulas;
    }

    public void setEscapeFormulas(@Nullable Boolean escapeFormulas) {
        this.escapeFormulas = escapeFormulas;
    }

    public Map<String, Object> getKeyFields() {
        return keyFields;
    }

    public void setKeyFields(Map<String, Object> keyFields) {
        this.keyFields = keyFields;
    }

    public Map<String, Object> getDataFields() {
        return dataFields;
    }

    public void setDataFields(Map<String, Object> dataFields) {
        this.dataFields = dataFields;
    }

    public @Nullable String getData() {
        return data;
    }

    public void setData(@Nullable String data) {
        this.data = data;
    }

    public @Nullable String getField() {
        return field;
    }

    public void setField(@Nullable String field) {
        this.field = field;
    }
}
