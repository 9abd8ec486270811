package io.cacheport.server.http;

import static io.cacheport.server.http.ApiRequest.CURSOR;
import static io.cacheport.server.http.ApiRequest.LIMIT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.cacheport.camel.Port;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.server.access.Role;
import io.cacheport.server.broker.BrokerException;
import io.cacheport.server.broker.Queues;
import io.cacheport.server.jms.ErrorQueues;
import io.cacheport.server.jms.KeptMessage;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.activemq.artemis.api.core.ActiveMQException;

/** The messages that a cache has rejected on JMS, and its dead letters: listed, downloaded, retried or discarded. */
record ErrorOperations(ErrorQueues queues) {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MOST = 1000;

    private interface BrokerWork {
        HttpReply run(Sheet sheet) throws ActiveMQException, IOException;
    }

    HttpReply browse(ApiRequest request) throws IOException {
        int limit = request.number(LIMIT, 1, MOST, DEFAULT_LIMIT);
        int skipped = request.number(CURSOR, 0, ApiRequest.GREATEST_NUMBER, 0);
        String order = requireNonNullElse(request.parameter("$order"), "oldest");
        if (!List.of("oldest", "newest").contains(order)) {
            throw new HttpRefusal(400, "$order must be oldest or newest, but is " + Words.quote(order));
        }
        return atBroker(request, sheet -> {
            ErrorQueues.Listing page = queues.page(
                    sheet, skipped, limit, order.equals("newest"), characters -> reserve(request, characters));
            ObjectNode json = JsonNodeFactory.instance
                    .objectNode()
                    .put("queue", Queues.of(sheet.name(), Port.ERROR))
                    .put("size", page.size())
                    .put("deadLetters", page.deadLetters());
            ArrayNode messages = json.putArray("messages");
            page.messages().forEach(message -> messages.addRawValue(new RawValue(message)));
            HttpReply reply = HttpReply.json(200, json);
            return page.messages().size() < limit || skipped + limit >= page.size()
                    ? reply
                    : reply.withNext(
                            "/caches/" + sheet.name() + "/errors",
                            List.of(Map.entry("$order", order)),
                            limit,
                            Integer.toString(skipped + limit));
        });
    }

    private static void reserve(ApiRequest request, long characters) {
        long bytes = characters * HeapEstimates.PER_JOINED_CHARACTER;
        if (bytes > request.reservation().most()) {
            throw new HttpRefusal(400, "These errors are too large for one page; ask for fewer with " + LIMIT);
        }
        request.reserve(bytes);
    }

    HttpReply download(ApiRequest request) throws IOException {
        return atBroker(request, sheet -> {
            KeptMessage kept = queues.find(sheet, id(request));
            if (kept == null) {
                throw missing(request);
            }
            return HttpReply.stream("application/octet-stream", kept.body()).with("Content-Disposition", "attachment");
        });
    }

    HttpReply retry(ApiRequest request) throws IOException {
        return atBroker(
                request,
                sheet -> counted(
                        request,
                        "retried",
                        queues.retry(sheet, id(request), request.user().name(), kept -> {
                            Port port = kept.port();
                            if (port == null) {
                                throw new HttpRefusal(
                                        409,
                                        "The message names no port of " + sheet.name()
                                                + "; download it, and send it yourself");
                            }
                            request.require(Role.toSendTo(port));
                            return port;
                        })));
    }

    HttpReply discard(ApiRequest request) throws IOException {
        return atBroker(request, sheet -> counted(request, "discarded", queues.discard(sheet, id(request))));
    }

    HttpReply discardAll(ApiRequest request) throws IOException {
        return atBroker(
                request,
                sheet -> HttpReply.json(
                        200, JsonNodeFactory.instance.objectNode().put("discarded", queues.discardAll(sheet))));
    }

    private static HttpReply counted(ApiRequest request, String what, boolean found) {
        if (!found) {
            throw missing(request);
        }
        return HttpReply.json(200, JsonNodeFactory.instance.objectNode().put(what, 1));
    }

    private static String id(ApiRequest request) {
        return requireNonNull(request.context().pathParam("id"));
    }

    private static HttpRefusal missing(ApiRequest request) {
        return new HttpRefusal(
                404,
                request.cache().sheet().name() + " has no error " + Words.quote(id(request))
                        + "; it may have been retried or discarded");
    }

    private static HttpReply atBroker(ApiRequest request, BrokerWork work) throws IOException {
        Sheet sheet = request.cache().sheet();
        try {
            return work.run(sheet);
        } catch (ActiveMQException | BrokerException e) {
            throw new HttpRefusal(
                    503, "The broker can't be reached, or won't let the server at the errors of " + sheet.name());
        }
    }
}
