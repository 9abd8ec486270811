package io.cacheport.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.server.broker.BrokerException;
import io.cacheport.server.sheets.FollowedSheets;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes a sheet that is to be written to its file, and put in force. */
final class SheetUpload {
    private static final String DRY_RUN = "dryRun";

    /**
     * The only members of a sheet that name a file, a host or an endpoint, or have placeholders. Whoever may write them
     * can do all that the server's account can, which is more than an admin of caches may.
     */
    private static final List<String> REACHING_OUT = List.of("source", "loader");

    private SheetUpload() {}

    static HttpReply put(ApiRequest request, FollowedSheets sheets) throws IOException {
        boolean isDryRun = isDryRun(request);
        byte[] content = SheetOperations.text(request);
        Sheet sheet = read(content, request.cacheName());
        ObjectNode reply = JsonNodeFactory.instance.objectNode().put(DRY_RUN, isDryRun);
        try {
            sheets.put(sheet.name(), isDryRun, inForce -> textToWrite(inForce, sheet, content))
                    .forEach(reply.putArray("changes")::add);
        } catch (SheetException e) {
            return HttpReply.error(409, String.join("\n", e.faults()));
        } catch (BrokerException e) {
            return HttpReply.tryAgain(503, String.valueOf(e.getMessage()));
        }
        return HttpReply.json(200, reply);
    }

    /** A slip in the parameter must not turn a dry run into a change. */
    private static boolean isDryRun(ApiRequest request) {
        for (Map.Entry<String, String> parameter : request.query()) {
            if (!parameter.getKey().equalsIgnoreCase(DRY_RUN)
                    || !parameter.getValue().matches("true|false")) {
                throw new HttpRefusal(
                        400,
                        "The query has " + Words.quote(parameter.toString()) + "; give dryRun=true, or no parameter");
            }
        }
        return "true".equals(request.parameter(DRY_RUN));
    }

    private static Sheet read(byte[] content, String name) {
        Sheet sheet;
        try {
            sheet = Sheet.read(content, "sheet");
        } catch (SheetException e) {
            throw new HttpRefusal(400, String.join("\n", e.faults()));
        }
        if (!sheet.name().equals(name)) {
            throw new HttpRefusal(
                    409,
                    "The sheet is named " + Words.quote(sheet.name()) + ", but the path names " + Words.quote(name)
                            + "; give both the same name, as a cache can't be renamed");
        }
        return sheet;
    }

    private static byte[] textToWrite(@Nullable Sheet inForce, Sheet sent, byte[] content) {
        byte[] text = inForce == null ? content : HiddenHeaders.restore(sent, content, inForce);
        guard(inForce, read(text, sent.name()));
        return text;
    }

    private static void guard(@Nullable Sheet inForce, Sheet sheet) {
        for (String member : REACHING_OUT) {
            JsonNode wanted = memberOf(sheet, member);
            if (wanted != null && (inForce == null || !wanted.equals(memberOf(inForce, member)))) {
                throw new SheetException(List.of(sheet.name() + ": " + Words.quote(member)
                        + " can't be added or changed over HTTP; leave it as it is, or edit the sheet's file"));
            }
        }
    }

    private static @Nullable JsonNode memberOf(Sheet sheet, String member) {
        return HiddenHeaders.jsonOf(sheet).get(member);
    }
}
