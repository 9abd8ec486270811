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
                    "On enrich: FIELD:PATH pairs, with commas between, that say where a record has the key fields or indexed fields that it is looked up by.")
    private @Nullable String join;

    @UriParam(
            label = "producer,tables",
            description =
                    "On enrich: the member or element that takes the data; for a table, what the new columns start with.")
    private @Nullable String into;

    @UriParam(
            label = "producer,tables",
            description =
                    "On enrich: the fields to set, with commas between; FIELD:NAME sets one under another name. By default, the data fields.")
    private @Nullable String fields;

    @UriParam(
            label = "producer,tables",
            description =
                    "On get and enrich: whether several matches are a conflict, or the result is a list of all matches.",
            enums = "one,all",
            defaultValue = "one")
    private @Nullable String matches;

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
            label = "producer,tables",
            description = "On replace: the most entries that it may delete, as a number or a share such as 10%.")
    private @Nullable String maxDeletes;

    @UriParam(
            label = "producer,tables",
            description = "The worksheet to read, if the message is a workbook that has data in several.")
    private @Nullable String tab;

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
                    "On get, put, delete and enrich: key.FIELD is a Simple expression that gives a key field, or on get and enrich an indexed field.",
            prefix = "key.",
            multiValue = true)
    private Map<String, Object> keyFields = Map.of();

    @UriParam(
            label = "producer,tables",
            description =
                    "On put or delete with a key: data.FIELD is a Simple expression that gives a data field, or a control such as $ttl.",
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

    @UriParam(
            name = "default",
            label = "producer,tables",
            description =
                    "On get with field: a Simple expression for the result of a miss, or of an entry with no value there.")
    private @Nullable String defaultValue;

    @UriParam(
            label = "producer,tables",
            description =
                    "On enrich: default.FIELD is a Simple expression for the value to set after a miss, or where the entry has none.",
            prefix = "default.",
            multiValue = true)
    private Map<String, Object> defaultFields = Map.of();

    /** Returns the text of each option that is given, and that a message could give too. */
    public Map<MessageOption, String> given() {
        Map<MessageOption, String> given = new EnumMap<>(MessageOption.class);
        for (MessageOption option : MessageOption.values()) {
            Object value = switch (option) {
                case RECORDS -> records;
                case TAB -> tab;
                case JOIN -> join;
                case INTO -> into;
                case FIELDS -> fields;
                case MATCHES -> matches;
                case DEFAULTS -> null; // an endpoint's defaults are expressions
                case MAX_DELETES -> maxDeletes;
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
                && defaultFields.isEmpty()
                && defaultValue == null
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

    public @Nullable String getMatches() {
        return matches;
    }

    public void setMatches(@Nullable String matches) {
        this.matches = matches;
    }

    public @Nullable String getMaxDeletes() {
        return maxDeletes;
    }

    public void setMaxDeletes(@Nullable String maxDeletes) {
        this.maxDeletes = maxDeletes;
    }

    public @Nullable String getDefault() {
        return defaultValue;
    }

    public void setDefault(@Nullable String defaultValue) {
        this.defaultValue = defaultValue;
    }

    public Map<String, Object> getDefaultFields() {
        return defaultFields;
    }

    public void setDefaultFields(Map<String, Object> defaultFields) {
        this.defaultFields = defaultFields;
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

    public @Nullable String getTab() {
        return tab;
    }

    public void setTab(@Nullable String tab) {
        this.tab = tab;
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
