package io.cacheport.server.http;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.vertx.core.Future;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Shows the sheets that a server runs, and checks others. Nothing here changes a cache. */
final class SheetOperations {
    private static final int SHEET_BYTES = 256 << 10;

    private SheetOperations() {}

    static HttpReply show(ApiRequest request) throws IOException {
        ObjectNode sheet = new ObjectMapper().readValue(request.cache().sheet().toJson(), ObjectNode.class);
        // An endpoint may have a password anywhere in it. A placeholder is still a valid one.
        for (String part : request.isAdmin() ? List.<String>of() : List.of("loader", "source")) {
            if (sheet.get(part) instanceof ObjectNode settings) {
                settings.put("uri", "{{" + part + "}}");
            } else if (sheet.has(part)) {
                sheet.put(part, "{{" + part + "}}");
            }
        }
        return HttpReply.json(200, sheet);
    }

    static Future<Void> receive(ApiRequest request) {
        return request.body().receive(SHEET_BYTES);
    }

    static HttpReply check(ApiRequest request) throws IOException {
        if (request.body().isTooLarge()) {
            throw new HttpRefusal(413, "A sheet to check must be under 256 KiB");
        }
        ObjectNode verdict = JsonNodeFactory.instance.objectNode();
        ArrayNode faults = verdict.putArray("faults");
        try (InputStream content = request.body().bytes().source().open()) {
            Sheet.read(content.readAllBytes(), "sheet");
        } catch (SheetException e) {
            e.faults().forEach(faults::add);
        }
        return HttpReply.json(200, verdict);
    }
}
