package io.cacheport.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** JSON as the cache reads it: within our limits rather than Jackson's, and with every number's digits kept. */
public final class Json {
    /** The most levels that a message may nest, in any format. */
    public static final int DEEPEST = 100;

    /** Makes parsers that refuse deep nesting and endless numbers, but take a string of any length. */
    public static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(DEEPEST)
                    .maxNumberLength(Numbers.MAX_LENGTH)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** Keeps no names from one value to the next, and leaves a level for the entry, so that an export can be read. */
    private static final JsonFactory VALUES = FACTORY.rebuild()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(FACTORY.streamReadConstraints()
                    .rebuild()
                    .maxNestingDepth(DEEPEST - 1)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private Json() {}

    /**
     * Checks a JSON number, which is kept as typed, against the limits of every number.
     *
     * @throws ValueException if the number exceeds them
     */
    public static void checkNumber(String typed) {
        Numbers.decimal(typed);
    }

    /** Copies the value that the parser is at, each number as it was typed. Leaves the parser at its last token. */
    public static void copy(JsonParser from, JsonGenerator to) throws IOException {
        int depth = 0;
        do {
            JsonToken token = from.currentToken();
            if (token.isNumeric()) {
                to.writeNumber(from.getText());
            } else {
                to.copyCurrentEvent(from);
            }
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        } while (depth > 0 && from.nextToken() != null);
    }

    /**
     * Returns the value that the parser is at as compact text. Leaves the parser at its last token.
     *
     * @throws StreamConstraintsException if that is longer than the parser lets a string be
     */
    public static String text(JsonParser from) throws IOException {
        StringWriter text = new StringWriter();
        Writer limited = new FilterWriter(text) {
            @Override
            public void write(char[] chars, int offset, int length) throws IOException {
                from.streamReadConstraints()
                        .validateStringLength(text.getBuffer().length() + length);
                text.write(chars, offset, length);
            }
        };
        try (JsonGenerator to = FACTORY.createGenerator(limited)) {
            copy(from, to);
        }
        return text.toString();
    }

    /** Returns what Jackson found wrong, without its hints about parser features and its own way to give a place. */
    public static String complaint(JsonProcessingException e) {
        return e.getOriginalMessage()
                .replaceAll("\\[Source: [^;]*; (line: \\d+(, column: \\d+)?)\\]", "$1")
                .replaceAll("(line|column): ", "$1 ")
                .replaceAll("(: enable `| \\(not recognized as one since| \\(consider enabling).*", "")
                .replaceAll("[\\p{Cc}\\p{Cs}\\p{Cf}]", " ");
    }

    /** Returns text as a JSON string. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        JsonStringEncoder.getInstance().quoteAsString(text, quoted);
        return quoted.append('"').toString();
    }

    public static String compact(String text) {
        try (JsonParser parser = new CheckedNumbers(VALUES.createParser(text))) {
            String compact = parser.nextToken() == null ? null : text(parser);
            if (compact == null || parser.nextToken() != null) {
                throw ValueException.expected("one JSON value", text);
            }
            return compact;
        } catch (StreamConstraintsException e) {
            throw ValueException.tooLarge("is nested more than 100 deep, or has a number of more than 1,000 digits");
        } catch (IOException e) {
            throw ValueException.expected("JSON", text);
        }
    }

    /** Returns stored JSON as maps, lists, strings, booleans and exact numbers. */
    public static Object toJava(String text) {
        try {
            return Mapper.EXACT.readValue(text, Object.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class CheckedNumbers extends JsonParserDelegate {
        CheckedNumbers(JsonParser parser) {
            super(parser);
        }

        @Override
        public @Nullable JsonToken nextToken() throws IOException {
            JsonToken token = super.nextToken();
            if (token != null && token.isNumeric()) {
                checkNumber(getText());
            }
            return token;
        }
    }

    /** Loaded only when a caller wants Java objects. */
    private static final class Mapper {
        static final ObjectMapper EXACT = JsonMapper.builder(VALUES.copy())
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .build();
    }
}
