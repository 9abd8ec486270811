package io.cacheport.infer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.Sample;
import io.cacheport.format.csv.CsvSample;
import io.cacheport.format.file.Unpacked;
import io.cacheport.format.file.Unpacking;
import io.cacheport.format.json.JsonSample;
import io.cacheport.format.xml.XmlSample;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Table;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.NodePath;
import io.cacheport.value.PathStep;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a sheet that loads a sample file, and loses nothing of it. */
public final class SheetInference {
    /** NA is left out, as it is also the code of Namibia. */
    private static final List<String> NULLS = List.of("N/A", "n/a", "N.A.", "#N/A", "NULL", "null", "\\N");

    private final Format format;
    private final Body body;
    private final Sample sample;
    private final ObjectNode sheet = JsonNodeFactory.instance.objectNode();
    private final ObjectNode input = sheet.objectNode();
    private final List<String> notes = new ArrayList<>();

    private SheetInference(Format format, Body body) throws IOException {
        this.format = format;
        this.body = body;
        this.sample = switch (format) {
            case JSON -> JsonSample.read(body);
            case XML -> XmlSample.read(body);
            case CSV -> CsvSample.read(body, ',');
            case TSV -> CsvSample.read(body, '\t');
        };
    }

    /**
     * Returns the sheet of a file, laid out as people write one.
     *
     * @param source the URI to give the sheet as its source, if any
     * @throws ValueException if the file is not a table. The message is meant to follow the file's name
     */
    public static String of(String fileName, Body body, @Nullable String source) throws IOException {
        return of(fileName, body, source, Unpacking.of(null, true, bytes -> {}));
    }

    /** As {@link #of(String, Body, String)}, with the worksheet and the limit of a file that needs unpacking. */
    public static String of(String fileName, Body body, @Nullable String source, Unpacking how) throws IOException {
        return withRecords(fileName, body, source, how).sheet();
    }

    /** The text of a sheet, and the option {@code records} if its file needs that to load. */
    public record Inferred(String sheet, @Nullable NodePath records) {}

    /** As {@link #of(String, Body, String, Unpacking)}, for a caller that goes on to load the file. */
    public static Inferred withRecords(String fileName, Body body, @Nullable String source, Unpacking how)
            throws IOException {
        try (Unpacked file = new Unpacked(body, null, fileName, how)) {
            try {
                file.unpack();
                Charset charset = body instanceof Body.Bytes bytes ? bytes.declared() : null;
                return new SheetInference(file.format(null), file.body())
                        .infer(Unpacked.withoutGzip(fileName), source, charset, how.tab() == null ? null : file.tab());
            } catch (CharacterCodingException e) {
                throw ValueException.invalid("is not in " + ((Body.Bytes) file.body()).charset()
                        + "; name its charset, as in --charset windows-1252");
            }
        }
    }

    private Inferred infer(String fileName, @Nullable String source, @Nullable Charset charset, @Nullable String tab)
            throws IOException {
        List<Column> all = columns();
        List<Column> key = key(all);
        if (key.isEmpty()) {
            throw ValueException.invalid(sample.size() == 0 ? "has no entries" : "has no column that could be a key");
        }
        List<Column> columns = all.stream()
                .filter(column -> !isSpare(column) || key.contains(column))
                .toList();
        String name = fileName.replaceFirst("\\.[^.]*$", "").replaceAll("[^A-Za-z0-9_-]+", "-");
        sheet.put("name", name.isEmpty() ? "table" : name.substring(0, Math.min(name.length(), 200)));
        Set<String> taken = new HashSet<>();
        ArrayNode fields = sheet.arrayNode();
        columns.forEach(column -> fields.add(field(column, key.contains(column), taken)));
        describeInput(columns);
        describeWhatIsLeftOut();
        if (sample.records() != null && source == null) {
            notes.add("Send the file with the option records set to " + sample.records() + ".");
        }
        if (tab != null && source == null) {
            notes.add("Send the file with the option tab set to " + tab + ".");
        }
        if (!notes.isEmpty()) {
            sheet.put("description", String.join(" ", notes));
        }
        sheet.set("fields", fields);
        if (!input.isEmpty()) {
            sheet.set("input", input);
        }
        if (source != null) {
            describeSource(sheet.putObject("source").put("uri", source), charset, tab);
        }
        String text = laidOut();
        tryOut(text);
        return new Inferred(text, sample.records());
    }

    /** Takes values from deeper in the records only if the columns have no key without them. */
    private List<Column> key(List<Column> all) {
        List<Column> own = all.stream().filter(column -> !isSpare(column)).toList();
        KeySearch search = new KeySearch(all, own, sample.size());
        List<Column> key = search.find();
        return search.isUnique(key) || own.size() == all.size() ? key : new KeySearch(all, all, sample.size()).find();
    }

    private boolean isSpare(Column column) {
        return sample.spare().contains(column.name());
    }

    /** A text counts as null only if that gives some column a better type, and loses no value of another column. */
    private List<Column> columns() {
        List<Column> plain = columns(Set.of());
        for (String text : NULLS) {
            List<Integer> having = IntStream.range(0, plain.size())
                    .filter(at -> plain.get(at).values().contains(text))
                    .boxed()
                    .toList();
            if (having.isEmpty()) {
                continue;
            }
            List<Column> without = columns(Set.of(text));
            if (having.stream()
                    .allMatch(at -> without.get(at).type() != FieldType.STRING
                            && plain.get(at).gaps() == 0)) {
                input.putArray("nulls").add(text);
                return without;
            }
        }
        return plain;
    }

    private List<Column> columns(Set<String> nulls) {
        List<Column> columns = new ArrayList<>();
        sample.columns().forEach((name, given) -> {
            List<@Nullable String> values = new ArrayList<>(given);
            values.replaceAll(value -> value != null && nulls.contains(value) ? null : value);
            if (Words.fold(name).isEmpty() || Control.named(name) != null) {
                return;
            }
            boolean mayBeNumber = !sample.textual().contains(name) || !values.equals(given);
            columns.add(
                    sample.structured().contains(name)
                            ? new Column(name, FieldType.JSON, null, values, false, null)
                            : Column.of(name, values, mayBeNumber, commas()));
        });
        return columns;
    }

    private Commas commas() {
        if (format == Format.JSON || format == Format.XML || body.isPairs()) {
            return Commas.NONE;
        }
        boolean isBetweenCells =
                !sample.mayHaveDecimalCommas() && sample.columns().size() > 1;
        return isBetweenCells || body instanceof Body.Grid ? Commas.GROUP : Commas.GROUP_OR_MARK;
    }

    /** Names a field after what its path picks, or else after the path's steps. */
    private static String nameFor(NodePath path) {
        if (path.equals(NodePath.SELF) || path.equals(NodePath.OWN_NAME)) {
            return path.equals(NodePath.SELF) ? "value" : "key";
        }
        PathStep.Test test = path.steps().get(0).test();
        return test != null
                ? test.value()
                : path.steps().stream().map(step -> tidy(step.name())).collect(Collectors.joining("_"));
    }

    private static String tidy(String name) {
        return name.replaceAll("\\s+", " ").replaceFirst("^[$_@\\s]+", "").strip();
    }

    /** Whether a record has a member of this name, which would also give a field that had it. */
    private boolean isMember(String name) {
        return sample.columns().keySet().stream()
                .anyMatch(column -> !sample.paths().containsKey(column)
                        && Words.fold(tidy(column)).equals(Words.fold(name)));
    }

    private ObjectNode field(Column column, boolean isKey, Set<String> taken) {
        NodePath path =
                column.name().equals(".") ? NodePath.SELF : sample.paths().get(column.name());
        String plain = tidy(path != null ? nameFor(path) : column.name());
        String stem = plain.isEmpty() ? "column" : plain;
        String name = stem;
        for (int twin = 2; (path != null && isMember(name)) || !taken.add(Words.fold(name)); twin++) {
            name = stem + " " + twin;
        }
        boolean hasGaps = isKey && column.gaps() > 0;
        ObjectNode field = sheet.objectNode()
                .put("name", name)
                .put("type", (hasGaps ? FieldType.STRING : column.type()).toString());
        if (isKey) {
            field.put("key", true);
        }
        if (!name.equals(column.name().strip())) {
            String from = (path != null ? path : NodePath.of(column.name())).toString();
            // At the start of a path, these would be taken for JSONPath or Simple.
            field.put("from", from.matches("(?s)\\$[.\\[{].*") ? "./" + from : from);
        }
        if (hasGaps) {
            field.put(
                    "ifEmpty",
                    Stream.iterate("-", text -> text + "-")
                            .filter(text -> !column.values().contains(text))
                            .findFirst()
                            .orElseThrow());
        } else if (column.format() != null) {
            field.put("format", column.format());
        }
        return column.note() == null ? field : field.put("description", column.note());
    }

    private void describeInput(List<Column> columns) {
        if (columns.stream().anyMatch(Column::needsZone)) {
            input.put("zone", "UTC");
            notes.add("The file's times name no zone: if they are not in UTC, change input.zone.");
        }
        if (sample.comment() != null) {
            input.put("comment", sample.comment());
        }
        if (!sample.firstRow().isHeader()) {
            sample.columns().keySet().forEach(input.putArray("columns")::add);
        }
        switch (sample.firstRow()) {
            case HEADER -> {}
            case LIKELY_HEADER ->
                notes.add(
                        "That the first row is a header is a guess: if it is an entry, rename the fields and list their names in input.columns.");
            case LIKELY_ENTRY ->
                notes.add(
                        "That the file has no header is a guess: rename the columns, in fields and in input.columns alike. If the first row is a header, give them its names.");
            case ENTRY ->
                notes.add("The file has no header: rename the columns, in fields and in input.columns alike.");
        }
    }

    private void describeWhatIsLeftOut() {
        if (!sample.leftOut().isEmpty()) {
            notes.add("Left out, as they are nested or come more than once: " + String.join(", ", sample.leftOut())
                    + ". To keep one, add a field whose from is its path.");
        }
        sample.columns().forEach((name, values) -> {
            if (Words.fold(name).isEmpty() && values.stream().anyMatch(Objects::nonNull)) {
                notes.add(
                        "A column has values but no name, and is left out: to keep it, name it in the header and infer again.");
            }
        });
    }

    private void describeSource(ObjectNode source, @Nullable Charset charset, @Nullable String tab) {
        if (sample.records() != null) {
            source.put("records", sample.records().toString());
        }
        if (tab != null) {
            source.put("tab", tab);
        }
        if (charset != null) {
            source.put("charset", charset.name());
        }
    }

    private String laidOut() {
        StringJoiner members = new StringJoiner(",\n", "{\n", "\n}\n");
        sheet.properties()
                .forEach(member -> members.add("  " + Json.quote(member.getKey()) + ": "
                        + (member.getKey().equals("fields")
                                ? member.getValue()
                                        .valueStream()
                                        .map(field -> "    " + onOneLine(field))
                                        .collect(Collectors.joining(",\n", "[\n", "\n  ]"))
                                : onOneLine(member.getValue()))));
        return members.toString();
    }

    private static String onOneLine(JsonNode node) {
        if (node.isObject()) {
            return node.propertyStream()
                    .map(member -> Json.quote(member.getKey()) + ": " + onOneLine(member.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        return node.isArray()
                ? node.valueStream().map(SheetInference::onOneLine).collect(Collectors.joining(", ", "[", "]"))
                : node.toString();
    }

    /** Loads the file as a server would, so that a sheet that can't load it is never returned. */
    private void tryOut(String text) throws IOException {
        try {
            Sheet parsed = Sheet.parse(text);
            Table table = new Table(parsed);
            table.beginStaging();
            format.open(parsed, body, FormatOptions.at(sample.records()))
                    .read(RequestBuilder.ofTable(parsed, false, entry -> table.stage(List.of(entry), 0)));
        } catch (Rejection | SheetException e) {
            boolean hasNoKey = e instanceof Rejection rejection && rejection.code() == Fault.Code.DUPLICATE_KEY;
            throw ValueException.invalid(
                    (hasNoKey ? "has no plain columns that tell its entries apart: " : "can't be loaded as it is: ")
                            + e.getMessage());
        }
    }
}
