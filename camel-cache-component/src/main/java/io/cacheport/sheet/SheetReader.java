package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.formula.Formula;
import io.cacheport.formula.FormulaCompiler;
import io.cacheport.formula.Operand;
import io.cacheport.value.Dates;
import io.cacheport.value.Words;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a source into a sheet, checking what a schema can't say. It reads on past a fault, to report all at once. */
final class SheetReader {
    private static final int MOST_KEY_FIELDS = 32;
    private static final Duration LONGEST_EXPIRY = Duration.ofDays(365_000);

    private final SheetSource source;
    private final JsonNode json;

    private SheetReader(SheetSource source) {
        this.source = source;
        this.json = source.json();
    }

    static Sheet read(SheetSource source) {
        SheetSchema.check(source);
        if (!source.json().isObject()) {
            source.throwFaults();
        }
        return new SheetReader(source).sheet();
    }

    private Sheet sheet() {
        List<Field> fields = List.of();
        if (json.path("kind").asText().equals("documents")) {
            checkDocuments();
        } else {
            fields = fields();
        }
        List<Formula> formulas = formulas(fields);
        checkDuration("/expire/afterWrite");
        checkDuration("/expire/afterAccess");
        checkShards(fields);
        source.throwFaults();
        return new Sheet(json, fields, formulas);
    }

    private void checkDocuments() {
        for (String pointer :
                List.of("/fields", "/threshold", "/update", "/shards", "/loader", "/expire/afterAccess")) {
            if (!json.at(pointer).isMissingNode()) {
                source.fault(pointer, "is for tables; take it out, or take out \"kind\": \"documents\"");
            }
        }
        if (json.path("scope").asText().equals("node")) {
            source.fault("/scope", "can't be \"node\" for documents, which every server shares; take it out");
        }
    }

    private List<Field> fields() {
        JsonNode list = json.path("fields");
        if (list.isMissingNode()) {
            source.fault("", "needs \"fields\": a list with at least one key field and one data field");
        }
        if (!list.isArray()) {
            return List.of();
        }
        List<Field> fields = new ArrayList<>();
        Map<String, String> names = new HashMap<>();
        for (JsonNode member : list) {
            String at = "/fields/" + fields.size();
            Field field = field(fields.size(), member, at);
            String twin = field.name().isEmpty() ? null : names.putIfAbsent(Words.fold(field.name()), field.name());
            if (twin != null) {
                source.fault(at + "/name", "repeats " + Words.quote(twin) + ", letter case aside; rename one of them");
            }
            fields.add(field);
        }
        long keys = fields.stream().filter(Field::isKey).count();
        if (keys == 0) {
            source.fault("/fields", "needs a key field: give one field \"key\": true");
        } else if (keys > MOST_KEY_FIELDS) {
            source.fault("/fields", "has " + keys + " key fields; the most is " + MOST_KEY_FIELDS);
        }
        if (keys == fields.size()) {
            source.fault("/fields", "needs a data field: add one without \"key\": true");
        }
        return fields;
    }

    private Field field(int position, JsonNode member, String at) {
        // The schema has reported a type that is none of ours.
        FieldType type = Arrays.stream(FieldType.values())
                .filter(candidate ->
                        candidate.toString().equals(member.path("type").asText()))
                .findFirst()
                .orElse(null);
        boolean key = member.path("key").asBoolean();
        String compute = member.path("compute").textValue();
        if (key && (type == FieldType.JSON || type == FieldType.XML)) {
            source.fault(
                    at + "/type", "can't be \"" + type + "\" in a key field; use \"string\", or make it a data field");
        }
        if (key && compute != null) {
            source.fault(at + "/compute", "is for data fields; a key is given, not computed");
        }
        String pattern = member.path("format").textValue();
        DateTimeFormatter format = pattern == null || type == null ? null : format(pattern, type, at + "/format");
        return new Field(
                position, member.path("name").asText(), type == null ? FieldType.STRING : type, key, format, compute);
    }

    private @Nullable DateTimeFormatter format(String pattern, FieldType type, String at) {
        if (type != FieldType.DATE && type != FieldType.TIMESTAMP) {
            source.fault(at, "is for date and timestamp fields; take it out");
            return null;
        }
        String mend = type == FieldType.DATE
                ? "a day, month and year, such as dd/MM/yyyy (MM is the month, mm the minute)"
                : "a date, time and zone, such as dd/MM/yyyy HH:mm XXX";
        try {
            DateTimeFormatter format = Dates.formatter(pattern);
            if (type == FieldType.DATE ? Dates.holdsDate(format) : Dates.holdsTimestamp(format)) {
                return format;
            }
        } catch (IllegalArgumentException | DateTimeException e) {
            mend += " (" + e.getMessage() + ")";
        }
        source.fault(at, "is " + Words.quote(pattern) + ", but must be a pattern with " + mend);
        return null;
    }

    private List<Formula> formulas(List<Field> fields) {
        List<Operand> operands = fields.stream().map(Field::operand).toList();
        List<Formula> formulas = new ArrayList<>();
        for (Field field : fields) {
            String expression = field.compute();
            if (expression != null) {
                FormulaCompiler.compile(
                                expression,
                                operands.get(field.position()),
                                operands,
                                fault -> source.fault("/fields/" + field.position() + "/compute", fault))
                        .ifPresent(formulas::add);
            }
        }
        return formulas;
    }

    private void checkDuration(String pointer) {
        String text = json.at(pointer).textValue();
        if (text == null) {
            return;
        }
        try {
            Duration duration = Duration.parse(text);
            if (duration.compareTo(Duration.ofMillis(1)) < 0 || duration.compareTo(LONGEST_EXPIRY) > 0) {
                source.fault(pointer, "must be from a millisecond to 1,000 years, but is " + Words.quote(text));
            }
        } catch (DateTimeException e) {
            source.fault(
                    pointer,
                    "must be an ISO-8601 duration, such as PT30S, PT10M, PT2H or P7D, but is " + Words.quote(text));
        }
    }

    private void checkShards(List<Field> fields) {
        if (json.path("shards").asInt() <= 1) {
            return;
        }
        if (json.has("threshold")) {
            source.fault("/shards", "must be 1 with a \"threshold\", which would not be exact; take one of them out");
        }
        if (fields.stream().anyMatch(field -> field.compute() != null)) {
            source.fault("/shards", "must be 1 with \"compute\", which would not be atomic; take one of them out");
        }
        if (json.path("scope").asText().equals("node")) {
            source.fault("/shards", "must be 1 with \"scope\": \"node\", which is not spread; take one of them out");
        }
    }
}
