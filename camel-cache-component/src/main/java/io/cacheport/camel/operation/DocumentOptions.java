package io.cacheport.camel.operation;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.camel.Bodies;
import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.Port;
import io.cacheport.documents.LookupType;
import io.cacheport.table.Fault;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.value.Json;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** The options of one message to a document cache: its headers, and for the rest its endpoint's. */
record DocumentOptions(EndpointOptions endpoint, Exchange exchange) {
    static final String SAVE_KEY = "save_key";
    /** Returns the key that is set, or else, for a read or delete, the one in a body that is the reply of a save. */
    String key() throws IOException {
        boolean saves = endpoint.port() == Port.SAVE;
        String key = text(CacheConstants.KEY, null);
        if (key == null && endpoint.key() != null) {
            return keyOfEndpoint();
        }
        if (key == null && !saves) {
            key = keyInBody();
        }
        if (key == null) {
            throw new Rejection(
                    Code.MISSING_KEY,
                    "there is no key; set the option key, the header CamelCacheKey, the JMS property cacheKey or ?key= in the URL"
                            + (saves ? "" : ", or send the reply of save as the body"));
        }
        return key;
    }

    private String keyOfEndpoint() {
        String key =
                single(requireNonNull(endpoint.keyExpression()).evaluate(exchange, Object.class), "the option key");
        if (key == null) {
            throw new Rejection(
                    Code.MISSING_KEY, "the option key, " + endpoint.key() + ", has no value for this message");
        }
        return key;
    }

    private @Nullable String keyInBody() throws IOException {
        Object body = exchange.getMessage().getBody();
        if (!Bodies.isText(body)) {
            return body instanceof Map<?, ?> reply && reply.get(SAVE_KEY) instanceof String key ? key : null;
        }
        try (Reader text =
                        Bodies.of(exchange, endpoint.cache(), size -> {}, true).reader();
                JsonParser reply = Json.FACTORY.createParser(text)) {
            String key = null;
            if (reply.nextToken() == JsonToken.START_OBJECT) {
                while (reply.nextValue() != JsonToken.END_OBJECT) {
                    if (reply.currentName().equals(SAVE_KEY) && reply.hasToken(JsonToken.VALUE_STRING)) {
                        key = reply.getText();
                    }
                    reply.skipChildren();
                }
            }
            return reply.nextToken() == null ? key : null;
        } catch (JsonProcessingException | CharacterCodingException e) {
            return null;
        }
    }

    @Nullable
    String parseOnly() {
        String parseOnly = text(CacheConstants.PARSE_ONLY, endpoint.parseOnly());
        return parseOnly == null || parseOnly.isEmpty() ? null : parseOnly;
    }

    int chunkSize() {
        String text = word(CacheConstants.CHUNK_SIZE, endpoint.chunkSize());
        long size = text.matches("[0-9]{1,18}") ? Long.parseLong(text) : 0;
        if (size < 1) {
            throw invalid("chunkSize", "a whole number from 1", text);
        }
        return (int) Math.min(size, Integer.MAX_VALUE);
    }

    boolean readFromApi() {
        return flag("readFromApi", CacheConstants.READ_FROM_API, endpoint.readFromApi());
    }

    boolean forgetIds() {
        return flag("forgetIds", CacheConstants.FORGET_IDS, endpoint.forgetIds());
    }

    private boolean flag(String option, String header, boolean otherwise) {
        String text = word(header, otherwise);
        if (!text.equals("true") && !text.equals("false")) {
            throw invalid(option, "true or false", text);
        }
        return text.equals("true");
    }

    LookupType lookup() {
        String text = word(CacheConstants.LOOKUP_TYPE, endpoint.lookupType());
        for (LookupType lookup : LookupType.values()) {
            if (lookup.toString().equals(text)) {
                return lookup;
            }
        }
        throw invalid("lookupType", "equals or like", text);
    }

    private String word(String header, Object otherwise) {
        return Words.fold(Objects.requireNonNull(text(header, otherwise)));
    }

    private @Nullable String text(String header, @Nullable Object otherwise) {
        Object given = exchange.getMessage().getHeader(header);
        Object value = given instanceof File || given instanceof Path ? given.toString() : given;
        return single(value != null ? value : otherwise, "the header " + header);
    }

    private @Nullable String single(@Nullable Object value, String source) {
        if (value instanceof Iterable<?> || value instanceof Map<?, ?> || value instanceof Object[]) {
            throw new Rejection(Code.INVALID_VALUE, source + " has several values; give one");
        }
        try {
            return value == null
                    ? null
                    : value instanceof byte[] bytes
                            ? Bodies.decode(bytes, StandardCharsets.UTF_8)
                            : Bodies.plain(exchange, value).toString();
        } catch (ValueException e) {
            throw new Rejection(Code.INVALID_VALUE, source + " " + e.getMessage());
        }
    }

    private static Rejection invalid(String option, String expected, String text) {
        return new Rejection(List.of(new Fault(
                null, Code.INVALID_VALUE, option, option + " must be " + expected + ", but is " + Words.quote(text))));
    }
}
