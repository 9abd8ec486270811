package io.cacheport.server.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.format.file.Unpacking;
import io.cacheport.infer.SheetInference;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.table.Limits;
import io.cacheport.value.Text;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import io.vertx.core.Future;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.camel.Exchange;

/** Shows the sheets that a server runs, checks others, and infers them. Nothing here changes a cache. */
final class SheetOperations {
    private static final int SHEET_BYTES = 256 << 10;
    private static final int SAMPLE_BYTES = 8 << 20;

    private SheetOperations() {}

    static HttpReply show(ApiRequest request) throws IOException {
        ObjectNode sheet = HiddenHeaders.hide(request.cache().sheetInForce());
        // An endpoint may have a password anywhere in it, so only admins see it. A placeholder keeps the sheet valid.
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

    /** Returns the body that {@link #receive} has received. */
    static byte[] text(ApiRequest request) throws IOException {
        if (request.body().isTooLarge()) {
            throw new HttpRefusal(413, "A sheet must be under 256 KiB");
        }
        try (InputStream content = request.body().bytes().source().open()) {
            return content.readAllBytes();
        }
    }

    static HttpReply check(ApiRequest request) throws IOException {
        ObjectNode verdict = JsonNodeFactory.instance.objectNode();
        ArrayNode faults = verdict.putArray("faults");
        try {
            Sheet.read(text(request), "sheet");
        } catch (SheetException e) {
            e.faults().forEach(faults::add);
        }
        return HttpReply.json(200, verdict);
    }

    static Future<Void> receiveSample(ApiRequest request) {
        return request.body().receive(SAMPLE_BYTES);
    }

    static HttpReply infer(ApiRequest request) throws IOException {
        if (request.body().isTooLarge()) {
            throw new HttpRefusal(413, "A sample must be under 8 MiB; send a part of it, or use ./cacheport infer");
        }
        // The heap that a sample needs does not follow from its size: each record takes a place for every name in any
        // record.
        request.reserve(Math.min(Limits.HEAP_BYTES, request.reservation().most()));
        String file = requireNonNullElse(request.parameter("file"), "table");
        try {
            Body sample = new Body.Bytes(
                    request.body().bytes().source(), Text.charset(request.header(Exchange.CONTENT_TYPE), null));
            Unpacking how = new Unpacking(request.parameter("tab"), SAMPLE_BYTES, bytes -> {});
            SheetInference.Inferred inferred = SheetInference.withRecords(file, sample, null, how);
            HttpReply reply = HttpReply.of(200, Format.JSON, inferred.sheet());
            return inferred.records() == null
                    ? reply
                    : reply.with(
                            "Cacheport-Records",
                            HttpReply.percentEncoded(inferred.records().toString()));
        } catch (ValueException e) {
            throw new HttpRefusal(
                    400,
                    Words.quote(file) + " " + String.valueOf(e.getMessage()).replace("--charset ", "charset="));
        }
    }
}
