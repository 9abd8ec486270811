package io.cacheport.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cacheport.camel.Cache;
import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.DocumentOption;
import io.cacheport.camel.LookupPage;
import io.cacheport.camel.MessageOption;
import io.cacheport.camel.Port;
import io.cacheport.camel.TransportContext;
import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.server.access.Role;
import io.cacheport.server.port.ContentTypes;
import io.cacheport.server.port.PortClient;
import io.cacheport.server.port.PortResult;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.value.Words;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to the {@code cache:} endpoints. Each goes as a new message that has only the headers named here, so
 * nothing else in a request can steer it.
 */
final class MessageOperations {
    private static final String DEFAULT = "default.";
    private static final String DRY_RUN = "dryRun";
    private static final Pattern LIKE_DRY_RUN = Pattern.compile("(?i)\\$?dry[-_]?run");
    private static final String FORM = "application/x-www-form-urlencoded";

    /**
     * The types that a browser may show. Given a list of types, a browser takes the last, so there must be no comma.
     */
    private static final Pattern HARMLESS = Pattern.compile("(?i)(application/json|text/plain)\\s*(;[^,]*)?");

    private final PortClient client;

    MessageOperations(PortClient client) {
        this.client = client;
    }

    /** Receives a message, unless the sender may not use its port. */
    static Future<Void> receive(ApiRequest request) {
        request.require(Role.toSendTo(request.port()));
        return request.body().receive(limit(request.port()));
    }

    private static long limit(Port port) {
        return switch (port) {
            case SAVE -> Limits.DOCUMENT_BYTES;
            case REPLACE -> Limits.TABLE_BYTES;
            default -> Limits.MESSAGE_BYTES;
        };
    }

    /** An empty body is not a document, and must not overwrite one. */
    private static @Nullable Object content(ApiRequest request) {
        if (request.body().isTooLarge() && request.port() == Port.REPLACE) {
            throw Limits.tableTooLarge(request.cache().sheet().name());
        }
        if (request.body().isTooLarge()) {
            throw new Rejection(
                    Fault.Code.TOO_LARGE,
                    request.cache().sheet().name() + ": the message is over " + (limit(request.port()) >> 20)
                            + " MiB; split it");
        }
        return request.body().size() == 0 ? null : request.body().content();
    }

    HttpReply post(ApiRequest request) throws IOException {
        Cache cache = request.cache();
        Port port = request.port();
        checkDryRun(request, port);
        Map<String, Object> headers = sender(request);
        String contentType = contentType(request);
        if (contentType != null) {
            headers.put(Exchange.CONTENT_TYPE, contentType);
        }
        if (cache.sheet().kind() == Sheet.Kind.DOCUMENTS) {
            for (DocumentOption option : DocumentOption.values()) {
                headers.compute(option.header(), (same, none) -> request.parameter(option.toString()));
            }
            passOn(request, MessageOption.FORGET_IDS, headers);
        } else {
            for (MessageOption option : MessageOption.values()) {
                passOn(request, option, headers);
            }
            passOnDefaults(request, headers);
        }
        IgnoredNames ignored = new IgnoredNames();
        Format format = replyFormat(request, request.body().bytes());
        if (accepted(request) != null || request.body().isTooLarge()) {
            headers.put(CacheConstants.REPLY_FORMAT, format);
        }
        TransportContext transport =
                transport(request).takingLongText().noting(ignored).asDryRun("true".equals(request.parameter(DRY_RUN)));
        PortResult.Answered reply = send(request, port, format, transport, message -> {
            message.getHeaders().putAll(headers);
            message.setBody(content(request));
        });
        return switch (port) {
            case READ -> document(cache, reply);
            // Enriched records do not show which of them were missed.
            case ENRICH ->
                answer(format, reply)
                        .with("Cacheport-Hits", String.valueOf(reply.hits()))
                        .with("Cacheport-Misses", String.valueOf(reply.misses()));
            default -> ignored.addTo(answer(port.answersWithCounts() ? Format.JSON : format, reply));
        };
    }

    /** Other parameters that the server does not know are passed over, but a slip in this one would change the cache. */
    private static void checkDryRun(ApiRequest request, Port port) {
        for (Map.Entry<String, String> parameter : request.query()) {
            if (LIKE_DRY_RUN.matcher(parameter.getKey()).matches()
                    && (port != Port.REPLACE
                            || !parameter.getKey().equalsIgnoreCase(DRY_RUN)
                            || !parameter.getValue().matches("true|false"))) {
                throw new HttpRefusal(
                        400,
                        "The query has " + Words.quote(parameter.toString())
                                + "; only the port replace has a dry run, with dryRun=true");
            }
        }
    }

    HttpReply clear(ApiRequest request) throws IOException {
        checkDryRun(request, Port.CLEAR);
        Map<String, Object> headers = sender(request);
        passOn(request, MessageOption.FORGET_IDS, headers);
        return answer(Format.JSON, sendEmpty(request, Port.CLEAR, headers));
    }

    private static void passOn(ApiRequest request, MessageOption option, Map<String, Object> headers) {
        headers.compute(option.header(), (same, none) -> request.parameter(option.toString()));
    }

    /** A query may spell the option {@code defaults} as an endpoint does, with a {@code default.FIELD} for each field. */
    private static void passOnDefaults(ApiRequest request, Map<String, Object> headers) {
        Map<String, String> defaults = new HashMap<>();
        for (Map.Entry<String, String> parameter : request.query()) {
            String name = parameter.getKey();
            if (name.regionMatches(true, 0, DEFAULT, 0, DEFAULT.length())) {
                if (defaults.put(name.substring(DEFAULT.length()), parameter.getValue()) != null) {
                    throw new HttpRefusal(400, "The query gives " + Words.quote(name) + " twice; keep one");
                }
            }
        }
        if (!defaults.isEmpty()
                && headers.put(MessageOption.DEFAULTS.header(), MessageOption.defaults(defaults)) != null) {
            throw new HttpRefusal(400, "The query gives both defaults and default.FIELD; keep one");
        }
    }

    private static HttpReply answer(Format format, PortResult.Answered reply) {
        HttpReply answer = HttpReply.of(200, format, text(reply));
        return reply.isRepeat() ? answer.with("Idempotent-Replayed", "true") : answer;
    }

    /** Returns the rows, in JSON, that a lookup of one entry gives: a page of them, or all. */
    String lookUp(ApiRequest request, String entry, @Nullable LookupPage page) throws IOException {
        TransportContext transport = transport(request).forPage(page);
        return text(send(request, Port.LOOKUP, Format.JSON, transport, message -> message.setBody(entry)))
                .toString();
    }

    HttpReply read(ApiRequest request) throws IOException {
        Cache cache = request.cache(Sheet.Kind.DOCUMENTS);
        Map<String, Object> headers = new HashMap<>(Map.of(CacheConstants.KEY, request.documentKey()));
        headers.compute(CacheConstants.LOOKUP_TYPE, (same, none) -> request.parameter("lookupType"));
        return document(cache, sendEmpty(request, Port.READ, headers));
    }

    private static HttpReply document(Cache cache, PortResult.Answered reply) {
        Object body = reply.body();
        if (body == null) {
            return HttpReply.error(
                    404, cache.sheet().name() + " has no such document, or it was saved without readFromApi=true");
        }
        String saved = reply.contentType();
        String type = requireNonNullElse(saved, body instanceof String ? "text/plain" : "application/octet-stream");
        HttpReply answer = body instanceof String text
                ? HttpReply.text(200, ContentTypes.withoutCharset(type), text)
                : HttpReply.of(200, type, (byte[]) body);
        return HARMLESS.matcher(type).matches() ? answer : answer.with("Content-Disposition", "attachment");
    }

    private PortResult.Answered sendEmpty(ApiRequest request, Port port, Map<String, Object> headers)
            throws IOException {
        return send(request, port, Format.JSON, transport(request), message -> {
            message.getHeaders().putAll(headers);
            message.setBody("");
        });
    }

    private static TransportContext transport(ApiRequest request) {
        return new TransportContext(request.reservation());
    }

    /** A rejection goes to the caller alone, and not to the routes on the error port. */
    private PortResult.Answered send(
            ApiRequest request, Port port, Format format, TransportContext transport, PortClient.MessageFiller filler)
            throws IOException {
        String options = port == Port.READ ? "?onReject=throw&apiOnly=true" : "?onReject=throw";
        PortResult result = client.send(request.cache().sheet().name(), port, options, transport, filler);
        if (result instanceof PortResult.Rejected rejected) {
            throw new HttpRefusal(
                    HttpReply.rejected(rejected.code(), format, rejected.rows().toString()));
        }
        if (result instanceof PortResult.Failed failed) {
            throw new HttpRefusal(ApiHandler.failed(failed));
        }
        return (PortResult.Answered) result;
    }

    private static CharSequence text(PortResult.Answered reply) {
        return (CharSequence) requireNonNull(reply.body());
    }

    /** Returns the headers that say whose message it is. */
    private static Map<String, Object> sender(ApiRequest request) {
        Map<String, Object> headers = requestId(request);
        if (!request.user().name().isEmpty()) {
            headers.put(CacheConstants.USER, request.user().name());
        }
        return headers;
    }

    /** An id is prefixed with its user's name. Otherwise one user could get another's replies, or block their writes. */
    private static Map<String, Object> requestId(ApiRequest request) {
        Map<String, Object> headers = new HashMap<>();
        String id = request.header("Idempotency-Key");
        if (id != null && !id.isBlank()) {
            String user = request.user().name();
            headers.put(CacheConstants.REQUEST_ID, user.isEmpty() ? id : user + ":" + id);
        }
        return headers;
    }

    /** A form's type counts as none, as curl gives it to every body by default. */
    private static @Nullable String contentType(ApiRequest request) {
        String type = request.header(Exchange.CONTENT_TYPE);
        return type == null || Words.fold(type).startsWith(FORM) ? null : type;
    }

    private static Format replyFormat(ApiRequest request, Body body) {
        if (request.cache().sheet().kind() == Sheet.Kind.DOCUMENTS) {
            return Format.JSON;
        }
        Format accepted = accepted(request);
        return accepted != null ? accepted : Format.of(contentType(request), null, body);
    }

    /** Only an {@code Accept} of one type is a choice: many clients send a list that nobody has thought about. */
    private static @Nullable Format accepted(ApiRequest request) {
        String accept = request.header("Accept");
        return Arrays.stream(Format.values())
                .filter(format -> format.contentType().equalsIgnoreCase(accept))
                .findAny()
                .orElse(null);
    }
}
