package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** Hides the header values of a sheet that is shown, as they are secrets, and puts them back when that sheet is sent in. */
final class HiddenHeaders {
    private static final TextNode HIDDEN = TextNode.valueOf("{{hidden}}");
    private static final List<String> PLACES = List.of("/loader/headers", "/source/headers");
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private HiddenHeaders() {}

    static ObjectNode hide(Sheet sheet) {
        ObjectNode json = jsonOf(sheet);
        for (String place : PLACES) {
            json.at(place).properties().forEach(header -> header.setValue(HIDDEN));
        }
        return json;
    }

    /**
     * Returns the text of a sheet, with each hidden value as the sheet in force has it written. A header that is not in force
     * stays hidden.
     *
     * @param text is returned as it is, comments and all, if it hides no value
     */
    static byte[] restore(Sheet sheet, byte[] text, Sheet inForce) {
        ObjectNode json = jsonOf(sheet);
        ObjectNode known = jsonOf(inForce);
        boolean hidesAny = false;
        for (String place : PLACES) {
            for (Map.Entry<String, JsonNode> header : json.at(place).properties()) {
                if (header.getValue().equals(HIDDEN)) {
                    JsonNode written = known.at(place).get(header.getKey());
                    header.setValue(written == null ? HIDDEN : written);
                    hidesAny = true;
                }
            }
        }
        return hidesAny ? json.toPrettyString().getBytes(UTF_8) : text;
    }

    /** Returns a sheet's JSON, with nothing hidden. */
    static ObjectNode jsonOf(Sheet sheet) {
        try {
            return MAPPER.readValue(sheet.toJson(), ObjectNode.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
