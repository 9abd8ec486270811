package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.formula.Formula;
import io.cacheport.formula.FormulaCompiler;
import io.cacheport.formula.Operand;
import io.cacheport.value.CaseFolding;
import io.cacheport.value.NodePath;
import io.cacheport.value.TimeFormat;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.time.DateTimeException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a sheet's text into a sheet, checking what a schema can't say. It reads on past a fault, to report all at once. */
final class SheetReader {
    private static final String FOR_TABLES = "is for tables; take it out, or take out \"kind\": \"documents\"";
    private static final Map<String, ChronoUnit> PERIODS = Map.of(
            "minute",
            ChronoUnit.MINUTES,
            "hour",
            ChronoUnit.HOURS,
            "day",
            ChronoUnit.DAYS,
            "week",
            ChronoUnit.WEEKS,
            "month",
            ChronoUnit.MONTHS,
            "year",
            ChronoUnit.YEARS);

    private final SheetText sheet;
    private final JsonNode json;
    private final Input input;

    private SheetReader(SheetText sheet) {
        this.sheet = sheet;
        this.json = sheet.json();
        this.input = new OptionsReader(sheet).input();
    }

    static Sheet read(SheetText sheet, @Nullable String location) {
        if (!sheet.isStored()) {
            SheetSchema.check(sheet);
        }
        if (!sheet.json().isObject()) {
            sheet.throwFaults();
        }
        return new SheetReader(sheet).build(location);
    }

    private Sheet build(@Nullable String location) {
        List<Field> fields = List.of();
        if (json.path("kind").asText().equals("documents")) {
            checkDocuments();
        } else {
            fields = fields();
        }
        List<Formula> formulas = formulas(fields);
        sheet.span("/expire/afterWrite");
        sheet.span("/expire/afterAccess");
        Sheet.Options options = new OptionsReader(sheet).options(input, fields);
        checkShards(fields);
        checkScope();
        checkRenames();
        UrlTemplate.check(sheet, fields);
        RequestHeaders.LOADER.check(sheet);
        RequestHeaders.SOURCE.check(sheet);
        sheet.throwFaults();
        return new Sheet(json, fields, formulas, options, location);
    }

    private void checkDocuments() {
        for (String pointer : List.of(
                "/fields",
                "/threshold",
                "/update",
                "/shards",
                "/shardBy",
                "/loader",
                "/source",
                "/version",
                "/input",
                "/checks",
                "/migrate/rename",
                "/migrate/drop",
                "/expire/afterAccess")) {
            if (!json.at(pointer).isMissingNode()) {
                sheet.fault(pointer, FOR_TABLES);
            }
        }
        if (!json.path("scope").asText("cluster").equals("cluster")) {
            sheet.fault(
                    "/scope",
                    "can't be " + json.get("scope") + " for documents, which every server shares; take it out");
        }
    }

    private List<Field> fields() {
        JsonNode list = json.path("fields");
        if (list.isMissingNode()) {
            sheet.fault("", "needs \"fields\": a list with at least one key field");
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
                sheet.fault(at + "/name", "repeats " + Words.quote(twin) + ", letter case aside; rename one of them");
            }
            fields.add(field);
        }
        long keys = fields.stream().filter(Field::isKey).count();
        if (keys == 0) {
            sheet.fault("/fields", "needs a key field: give one field \"key\": true");
        } else if (keys > Sheet.MOST_KEY_FIELDS) {
            sheet.fault("/fields", "has " + keys + " key fields; the most is " + Sheet.MOST_KEY_FIELDS);
        }
        checkFrom(fields);
        return fields;
    }

    /**
     * Refuses a {@code from} that is another field's name. An export has each field under its own name, and must read
     * back unchanged.
     */
    private void checkFrom(List<Field> fields) {
        Map<String, String> names = new HashMap<>();
        fields.forEach(field -> names.put(field.name(), field.name()));
        for (Field field : fields) {
            NodePath from = field.from();
            String other = from == null ? null : names.putIfAbsent(FieldNames.nameOf(from), field.name());
            if (other != null && !other.equals(field.name())) {
                sheet.fault(
                        "/fields/" + field.position() + "/from",
                        "already gives the field " + Words.quote(other)
                                + "; rename that field, or take it from elsewhere");
            }
        }
    }

    private Field field(int position, JsonNode member, String at) {
        // An unknown type has been reported by the schema already.
        FieldType type = Arrays.stream(FieldType.values())
                .filter(candidate ->
                        candidate.toString().equals(member.path("type").asText()))
                .findFirst()
                .orElse(null);
        boolean key = member.path("key").asBoolean();
        String compute = member.path("compute").textValue();
        if (key && (type == FieldType.JSON || type == FieldType.XML)) {
            sheet.fault(
                    at + "/type", "can't be \"" + type + "\" in a key field; use \"string\", or make it a data field");
        }
        if (key && compute != null) {
            sheet.fault(at + "/compute", "is for data fields; a key is given, not computed");
        }
        JsonNode ignoreCase = member.path("ignoreCase");
        CaseFolding folding = ignoreCase.asText().equals(SimpleFolding.WORD)
                ? CaseFolding.SIMPLE
                : ignoreCase.asBoolean() ? CaseFolding.FULL : null;
        if (folding != null && (!key || type != FieldType.STRING)) {
            sheet.fault(at + "/ignoreCase", "is for key fields of the type string; take it out");
        }
        boolean optional = member.path("optional").asBoolean();
        if (optional && key && !member.has("ifEmpty")) {
            sheet.fault(at + "/optional", "needs an \"ifEmpty\" in a key field; give it one, or take this out");
        }
        ChronoUnit period = PERIODS.get(member.path("truncate").asText());
        if (period != null
                && !(key && (type == FieldType.TIMESTAMP || (type == FieldType.DATE && period.isDateBased())))) {
            sheet.fault(
                    at + "/truncate",
                    "is for key fields of the type timestamp" + (period.isDateBased() ? " or date" : "")
                            + "; take it out");
        }
        TimeFormat format = type == null ? null : sheet.read(at + "/format", pattern -> format(pattern, type, period));
        Field field = new Field(
                position,
                member.path("name").asText(),
                type == null ? FieldType.STRING : type,
                key,
                format != null ? format : new TimeFormat(null, input.zone(), period),
                compute,
                sheet.read(at + "/from", sheet.hasLiteralPaths() ? NodePath::literal : NodePath::parse),
                folding,
                member.path("ifEmpty").textValue(),
                optional);
        sheet.read(at + "/ifEmpty", text -> {
            if (!key || field.read(text) == null) {
                throw ValueException.invalid(
                        "is the value of a key field that a row leaves empty; give one, or take it out");
            }
            return text;
        });
        return field;
    }

    private TimeFormat format(String pattern, FieldType type, @Nullable ChronoUnit period) {
        if (type != FieldType.DATE && type != FieldType.TIMESTAMP) {
            throw ValueException.invalid("is for date and timestamp fields; take it out");
        }
        String mend = type == FieldType.DATE
                ? "a day, month and year, such as dd/MM/yyyy (MM is the month, mm the minute)"
                : "a date, time and zone, such as dd/MM/yyyy HH:mm XXX (with \"input.zone\" it needs no zone)";
        try {
            TimeFormat format = new TimeFormat(pattern, input.zone(), period);
            if (type == FieldType.DATE ? format.holdsDate() : format.holdsTimestamp()) {
                return format;
            }
        } catch (IllegalArgumentException | DateTimeException e) {
            mend += " (" + e.getMessage() + ")";
        }
        throw ValueException.invalid("is " + Words.quote(pattern) + ", but must be a pattern with " + mend
                + "; or epoch-days, epoch-seconds, epoch-millis or epoch-micros");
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
                                fault -> sheet.fault("/fields/" + field.position() + "/compute", fault))
                        .ifPresent(formulas::add);
            }
        }
        return formulas;
    }

    private void checkShards(List<Field> fields) {
        for (int place = 0; place < json.path("shardBy").size(); place++) {
            String name = json.path("shardBy").path(place).asText();
            if (fields.stream().noneMatch(field -> field.isKey() && field.isNamed(name))) {
                sheet.fault(
                        "/shardBy/" + place,
                        "is " + Words.quote(name) + ", which is no key field; name some of "
                                + fields.stream().filter(Field::isKey).toList());
            }
        }
        int shards = json.path("shards").asInt();
        if (shards <= 1) {
            return;
        }
        if (json.at("/threshold/entries").asInt(shards) < shards) {
            sheet.fault("/shards", "is more than the threshold, which is divided between the shards; take fewer");
        }
        if (json.path("scope").asText().equals("node")) {
            sheet.fault("/shards", "must be 1 with \"scope\": \"node\", which is not spread; take one of them out");
        }
    }

    /** The names need not be fields, as a rename may stay in the file when its field has long gone. */
    private void checkRenames() {
        Map<String, String> names = new HashMap<>();
        json.at("/migrate/rename").fieldNames().forEachRemaining(name -> {
            String twin = names.putIfAbsent(Words.fold(name), name);
            if (twin != null) {
                sheet.fault("/migrate/rename", "has " + Words.quote(twin) + " twice, letter case aside; take one out");
            }
        });
    }

    private void checkScope() {
        String scope = json.path("scope").asText();
        if (scope.equals("node") && json.path("persist").asBoolean()) {
            sheet.fault(
                    "/persist",
                    "can't be true with \"scope\": \"node\", which gives each server another table; take one of them out");
        }
        String remove = json.at("/threshold/remove").asText();
        boolean removesByAccess = remove.endsWith("-accessed");
        if (scope.equals("replicated")
                && (removesByAccess || json.path("expire").has("afterAccess"))) {
            sheet.fault(
                    "/scope",
                    "can't be \"replicated\" with \"" + (removesByAccess ? remove : "afterAccess")
                            + "\", as a copy counts no accesses; take one of them out");
        }
    }
}
