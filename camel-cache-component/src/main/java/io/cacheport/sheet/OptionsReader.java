package io.cacheport.sheet;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.formula.FormulaCompiler;
import io.cacheport.formula.Operand;
import io.cacheport.value.NodePath;
import io.cacheport.value.ValueException;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a sheet that say how entries come in: its input, version, source, loader and checks. */
record OptionsReader(SheetText sheet) {
    private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration USUAL_MEMORY_OF_DELETES = Duration.ofHours(1);

    Input input() {
        JsonNode input = sheet.json().path("input");
        return new Input(
                input.path("otherFields").asText().equals("ignore"),
                texts(input.path("nulls")).map(String::strip).collect(Collectors.toUnmodifiableSet()),
                sheet.read("/input/zone", OptionsReader::zone),
                input.path("comment").textValue(),
                texts(input.path("columns")).toList());
    }

    private static Stream<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asText);
    }

    private static ZoneId zone(String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw ValueException.expected("a zone such as Europe/London, UTC or +01:00", name);
        }
    }

    Sheet.Options options(Input input, List<Field> fields) {
        Life.check(sheet, fields);
        return new Sheet.Options(
                input,
                versioning(fields),
                source(),
                loading(),
                new LookupsReader(sheet, fields).read(),
                checks(fields));
    }

    private @Nullable Versioning versioning(List<Field> fields) {
        Duration remembered = sheet.span("/version/rememberDeletes");
        Field field = sheet.read(
                "/version/field",
                name -> fields.stream()
                        .filter(each -> each.isNamed(name))
                        .filter(each -> sheet.isStored() || mayBeVersion(each))
                        .findAny()
                        .orElseThrow(() -> ValueException.expected(
                                "the name of a number or timestamp data field that is not computed", name)));
        return field == null ? null : new Versioning(field, requireNonNullElse(remembered, USUAL_MEMORY_OF_DELETES));
    }

    private static boolean mayBeVersion(Field field) {
        return !field.isKey()
                && field.compute() == null
                && (field.type().isNumber() || field.type() == FieldType.TIMESTAMP);
    }

    private @Nullable SourceSettings source() {
        JsonNode json = sheet.json().path("source");
        return json.isMissingNode()
                ? null
                : new SourceSettings(
                        json.path("uri").asText(),
                        sheet.span("/source/refresh"),
                        sheet.read(
                                "/source/records",
                                sheet.hasLiteralPaths() ? NodePath::literalOfRecords : NodePath::ofRecords),
                        json.path("tab").textValue(),
                        json.path("format").textValue(),
                        sheet.read("/source/charset", OptionsReader::charset),
                        json.path("allowEmpty").asBoolean(),
                        sheet.readPlain("/source/maxDeletes", DeleteLimit::parse));
    }

    private static Charset charset(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw ValueException.expected("a charset such as UTF-8 or windows-1252", name);
        }
    }

    private Loading loading() {
        Duration staleIfError = sheet.span("/loader/staleIfError");
        if (staleIfError != null && sheet.json().path("expire").isEmpty()) {
            sheet.fault("/loader/staleIfError", "is for entries that expire; add \"expire\", or take it out");
        }
        return new Loading(
                sheet.json().at("/loader/batch").asInt(),
                requireNonNullElse(sheet.span("/loader/timeout"), USUAL_TIMEOUT),
                sheet.span("/loader/rememberMisses"),
                sheet.span("/loader/refreshAfter"),
                staleIfError,
                sheet.read("/loader/records", NodePath::ofRecords));
    }

    private List<EntryCheck> checks(List<Field> fields) {
        List<Operand> operands = fields.stream().map(Field::operand).toList();
        List<EntryCheck> checks = new ArrayList<>();
        JsonNode list = sheet.json().path("checks");
        for (int place = 0; list.isArray() && place < list.size(); place++) {
            String at = "/checks/" + place + "/rule";
            String rule = list.get(place).path("rule").textValue();
            if (rule != null) {
                String message = list.get(place).path("message").asText("it breaks the rule " + rule);
                FormulaCompiler.compileRule(rule, operands, fault -> sheet.fault(at, fault))
                        .ifPresent(formula -> checks.add(new EntryCheck(formula, message)));
            }
        }
        return List.copyOf(checks);
    }
}
