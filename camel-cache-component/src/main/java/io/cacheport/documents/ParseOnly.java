package io.cacheport.documents;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.value.Json;
import io.cacheport.value.Words;
import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the part of a body that the {@code parseOnly} option names. */
final class ParseOnly {

    /**
     * Where a JSON value stands in its text, in characters. Copying just that keeps its spacing, escapes and digits.
     */
    record Span(long start, long end) {}

    private final String option;
    private final JsonParser parser;

    private ParseOnly(String option, JsonParser parser) {
        this.option = option;
        this.parser = parser;
    }

    static Object find(Object value, ObjectMapper mapper, String option) {
        Object part = value;
        for (JsonPointer rest = pointer(option); !rest.matches() && part != null; rest = rest.tail()) {
            Object whole = StoredObjects.plain(part, mapper);
            part = null;
            if (whole instanceof Map<?, ?> map) {
                for (Map.Entry<?, ?> member : map.entrySet()) {
                    if (rest.matchesProperty(String.valueOf(member.getKey()))) {
                        part = member.getValue();
                    }
                }
            } else if (whole instanceof List<?> list
                    && rest.mayMatchElement()
                    && rest.getMatchingIndex() < list.size()) {
                part = list.get(rest.getMatchingIndex());
            }
        }
        if (part == null) {
            throw nothing(option);
        }
        return part;
    }

    /** Reads the JSON to its end, so that a truncated body is not taken for whole. */
    static Span find(Reader json, String option) throws IOException {
        PushbackReader reader = new PushbackReader(json);
        int first = reader.read();
        if (first >= 0) {
            reader.unread(first == '\ufeff' ? ' ' : first);
        }
        try (JsonParser parser = Json.FACTORY.createParser(reader)) {
            ParseOnly search = new ParseOnly(option, parser);
            Span span = parser.nextToken() == null ? null : search.within(pointer(option));
            if (parser.nextToken() != null) {
                throw malformed(option, parser.currentTokenLocation(), "more follows the first value");
            }
            if (span == null) {
                throw nothing(option);
            }
            return span;
        } catch (StreamConstraintsException e) {
            throw new Rejection(
                    Code.TOO_LARGE, "the body is nested more than 100 deep, or has a number of more than 1,000 digits");
        } catch (JsonProcessingException e) {
            throw malformed(option, e.getLocation(), Json.complaint(e));
        }
    }

    /** Looks in the value that the parser is at, and leaves the parser at that value's last token. */
    private @Nullable Span within(JsonPointer pointer) throws IOException {
        JsonToken token = parser.currentToken();
        if (pointer.matches()) {
            long start = parser.currentTokenLocation().getCharOffset();
            parser.skipChildren().finishToken();
            return token == JsonToken.VALUE_NULL
                    ? null
                    : new Span(start, parser.currentLocation().getCharOffset());
        }
        Span span = null;
        boolean found = false;
        for (int index = 0; token.isStructStart() && !parser.nextValue().isStructEnd(); index++) {
            if (token == JsonToken.START_ARRAY
                    ? !pointer.matchesElement(index)
                    : !pointer.matchesProperty(parser.currentName())) {
                parser.skipChildren();
            } else if (found) {
                throw malformed(
                        option, parser.currentTokenLocation(), Words.quote(parser.currentName()) + " is there twice");
            } else {
                found = true;
                span = within(pointer.tail());
            }
        }
        return span;
    }

    private static JsonPointer pointer(String option) {
        return JsonPointer.compile(
                option.startsWith("/")
                        ? option
                        : "/" + option.replace("~", "~0").replace("/", "~1"));
    }

    private static Rejection nothing(String option) {
        return new Rejection(
                Code.MISSING_DATA,
                "parseOnly " + Words.quote(option)
                        + " finds nothing to save; name a member of the body, or give a JSON Pointer such as /order/lines");
    }

    private static Rejection malformed(String option, JsonLocation where, String complaint) {
        return new Rejection(
                Code.MALFORMED,
                "parseOnly " + Words.quote(option) + " needs one JSON value, but at line " + where.getLineNr()
                        + ", column " + where.getColumnNr() + ": " + complaint);
    }
}
