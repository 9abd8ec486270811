package io.cacheport.sheet;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.cacheport.value.Json;
import io.cacheport.value.Spans;
import io.cacheport.value.ValueException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A sheet's JSON before it is checked. It knows where each part stands in the file, and collects the faults. */
final class SheetText {
    static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private record Fault(int line, int column, String text) {}

    private final String name;
    private final JsonNode json;
    private final Map<String, JsonLocation> places;
    private final List<Fault> faults = new ArrayList<>();
    private boolean isStored;
    private boolean hasLiteralPaths;

    private SheetText(String name, JsonNode json, Map<String, JsonLocation> places) {
        this.name = name;
        this.json = json;
        this.places = places;
    }

    static SheetText of(JsonNode json) {
        return new SheetText("sheet " + json.path("name"), json, Map.of());
    }

    static SheetText parse(byte[] content, String name) {
        Map<String, JsonLocation> places = new HashMap<>();
        try (JsonParser parser = MAPPER.createParser(content)) {
            if (parser.nextToken() == null) {
                throw unreadable(name, null, "the file is empty; a sheet is a JSON object with a name and fields");
            }
            do {
                places.putIfAbsent(
                        parser.getParsingContext().pathAsPointer().toString(), parser.currentTokenLocation());
            } while (!parser.getParsingContext().inRoot() && parser.nextToken() != null);
            if (parser.nextToken() != null) {
                throw unreadable(name, parser.currentTokenLocation(), "the sheet has ended; a file holds one sheet");
            }
            return new SheetText(name, MAPPER.readTree(content), places);
        } catch (JsonProcessingException e) {
            throw unreadable(name, e.getLocation(), "this is not JSON: " + Json.complaint(e));
        } catch (IOException e) {
            throw unreadable(name, null, "this is not JSON: " + e.getMessage());
        }
    }

    private static SheetException unreadable(String name, @Nullable JsonLocation at, String text) {
        return new SheetException(List.of(place(name, at) + ": " + text));
    }

    private static String place(String name, @Nullable JsonLocation at) {
        return at == null ? name : name + ":" + at.getLineNr() + ":" + at.getColumnNr();
    }

    /** Marks the text as a sheet that has been in force, which must open even if a new one like it would be refused. */
    SheetText stored() {
        isStored = true;
        return withLiteralPaths();
    }

    /** Has the sheet's paths taken as they are written, even in the spelling of JSONPath or XPath. */
    SheetText withLiteralPaths() {
        hasLiteralPaths = true;
        return this;
    }

    boolean hasLiteralPaths() {
        return hasLiteralPaths;
    }

    boolean isStored() {
        return isStored;
    }

    JsonNode json() {
        return json;
    }

    /** Notes a fault at a JSON Pointer, which the message shows as {@code fields[2].type}. */
    void fault(String pointer, String text) {
        StringBuilder path = new StringBuilder();
        for (JsonPointer step = JsonPointer.compile(pointer); !step.matches(); step = step.tail()) {
            path.append(
                    step.mayMatchElement() ? "[" + step.getMatchingIndex() + "]" : "." + step.getMatchingProperty());
        }
        String part = path.isEmpty() ? "the sheet" : path.substring(path.charAt(0) == '.' ? 1 : 0);
        JsonLocation at = places.get(pointer);
        String line = place(name, at) + ": " + part + " " + text;
        faults.add(at == null ? new Fault(0, 0, line) : new Fault(at.getLineNr(), at.getColumnNr(), line));
    }

    /** Reads the text at a JSON Pointer, if there is any. Text that the reader refuses is a fault, and gives null. */
    <T> @Nullable T read(String pointer, Function<String, T> reader) {
        return read(pointer, json.at(pointer).textValue(), reader);
    }

    /** Reads a member that may be a string or a number. */
    <T> @Nullable T readPlain(String pointer, Function<String, T> reader) {
        return read(pointer, json.at(pointer).asText(null), reader);
    }

    private <T> @Nullable T read(String pointer, @Nullable String text, Function<String, T> reader) {
        try {
            return text == null ? null : reader.apply(text);
        } catch (ValueException e) {
            fault(pointer, e.getMessage());
            return null;
        }
    }

    /**
     * Reads a duration. A stored sheet's duration is not checked against the bounds, as it decides which times were
     * stored with each entry.
     */
    @Nullable
    Duration span(String pointer) {
        return read(pointer, isStored ? Duration::parse : Spans::parse);
    }

    /** Throws the faults, if there are any. A stored sheet has none: see {@link Sheet#stored}. */
    void throwFaults() {
        if (!faults.isEmpty() && !isStored) {
            throw new SheetException(faults.stream()
                    .sorted(Comparator.comparingInt(Fault::line).thenComparingInt(Fault::column))
                    .map(Fault::text)
                    .distinct()
                    .toList());
        }
    }
}
