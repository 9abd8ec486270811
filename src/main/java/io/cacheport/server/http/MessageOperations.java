package io.cacheport.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cacheport.camel.Cache;
import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.CacheRejectedException;
import io.cacheport.camel.Port;
import io.cacheport.format.Body;
import io.cacheport.format.Format;
import io.cacheport.server.access.Role;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.value.Words;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.RuntimeCamelException;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to the {@code cache:} endpoints. Each goes as a new message that has only the headers named here, so
 * nothing else in a request can steer it.
 */
final class MessageOperations {
    private static final String FORM = "application/x-www-form-urlencoded";
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=[^;]*");

    /** The types that a browser may show. Of a list of types it takes the last, so there must be no comma. */
    private static final Pattern HARMLESS = Pattern.compile("(?i)(application/json|text/plain)\\s*(;[^,]*)?");

    private static final Map<String, String> DOCUMENT_OPTIONS = Map.of(
            "key", CacheConstants.KEY,
            "parseOnly", CacheConstants.PARSE_ONLY,
            "chunkSize", CacheConstants.CHUNK_SIZE,
            "readFromApi", CacheConstants.READ_FROM_API,
            "lookupType", CacheConstants.LOOKUP_TYPE);

    /** A message takes several times its size while it is applied, and the caches have most of the heap. */
    private static final int MEGABYTES_AT_ONCE =
            (int) Math.max(1, (Runtime.getRuntime().maxMemory() >> 20) / 32);

    private final ProducerTemplate template;
    private final Semaphore megabytes = new Semaphore(MEGABYTES_AT_ONCE, true);

    MessageOperations(ProducerTemplate template) {
        this.template = template;
    }

    /** Receives a message, unless the sender may not use its port. */
    static Future<Void> receive(ApiRequest request) {
        request.require(Role.toSendTo(request.port()));
        return request.body().receive(limit(request.port()));
    }

    private static int limit(Port port) {
        return port == Port.SAVE ? Limits.DOCUMENT_BYTES : Limits.MESSAGE_BYTES;
    }

    /** Returns the body, or the rejection that stands for one. Zero bytes are no document, and are not saved over one. */
    private static @Nullable Object body(ApiRequest request) {
        if (request.body().isTooLarge()) {
            return new Rejection(
                    Fault.Code.TOO_LARGE,
                    request.cache().sheet().name() + ": the message is over " + (limit(request.port()) >> 20)
                            + " MiB; split it");
        }
        return request.body().size() == 0 ? null : request.body().content();
    }

    HttpReply post(ApiRequest request) throws InterruptedException {
        Cache cache = request.cache();
        Port port = request.port();
        Map<String, Object> headers = requestId(request);
        String contentType = contentType(request);
        if (contentType != null) {
            headers.put(Exchange.CONTENT_TYPE, contentType);
        }
        if (cache.sheet().kind() == Sheet.Kind.DOCUMENTS) {
            DOCUMENT_OPTIONS.forEach(
                    (option, header) -> headers.compute(header, (same, none) -> request.parameter(option)));
        }
        Format format = replyFormat(request, request.body().body());
        if (accepted(request) != null || request.body().isTooLarge()) {
            headers.put(CacheConstants.REPLY_FORMAT, format);
        }
        int weight = (int) Math.min(request.body().size() >> 20, MEGABYTES_AT_ONCE);
        if (weight > 0) {
            megabytes.acquire(weight);
        }
        try {
            Message reply = send(cache, port, body(request), headers, format);
            return port == Port.READ
                    ? document(cache, reply)
                    : HttpReply.of(200, port == Port.CLEAR ? Format.JSON : format, text(reply));
        } finally {
            megabytes.release(weight);
        }
    }

    HttpReply clear(ApiRequest request) {
        return HttpReply.of(
                200, Format.JSON, text(send(request.cache(), Port.CLEAR, "", requestId(request), Format.JSON)));
    }

    /** Returns the rows, in JSON, that a lookup of one entry gives. */
    String lookUp(Cache cache, String entry) {
        return text(send(cache, Port.LOOKUP, entry, Map.of(), Format.JSON));
    }

    HttpReply read(ApiRequest request) {
        Cache cache = request.cache(Sheet.Kind.DOCUMENTS);
        Map<String, Object> headers = new HashMap<>(Map.of(CacheConstants.KEY, request.documentKey()));
        headers.compute(CacheConstants.LOOKUP_TYPE, (same, none) -> request.parameter("lookupType"));
        return document(cache, send(cache, Port.READ, "", headers, Format.JSON));
    }

    private static HttpReply document(Cache cache, Message reply) {
        Object body = reply.getBody();
        if (body == null) {
            return HttpReply.error(
                    404, cache.sheet().name() + " has no such document, or it was saved without readFromApi=true");
        }
        String saved = reply.getHeader(Exchange.CONTENT_TYPE, String.class);
        String type = requireNonNullElse(saved, body instanceof String ? "text/plain" : "application/octet-stream");
        HttpReply answer = body instanceof String text
                ? HttpReply.text(200, CHARSET.matcher(type).replaceAll(""), text)
                : HttpReply.of(200, type, requireNonNull(reply.getBody(byte[].class)));
        return HARMLESS.matcher(type).matches() ? answer : answer.with("Content-Disposition", "attachment");
    }

    private Message send(Cache cache, Port port, @Nullable Object body, Map<String, Object> headers, Format format) {
        String uri = "cache:" + cache.sheet().name() + ":" + port + "?onReject=throw"
                + (port == Port.READ ? "&apiOnly=true" : "");
        Exchange exchange = template.send(uri, request -> {
            if (body instanceof Rejection) {
                request.setProperty(CacheConstants.REJECTION, body);
            } else {
                request.getMessage().setBody(body);
            }
            request.getMessage().getHeaders().putAll(headers);
        });
        Exception failure = exchange.getException();
        if (failure instanceof CacheRejectedException rejected) {
            throw new HttpRefusal(
                    HttpReply.rejected(rejected.code(), format, rejected.reply().toString()));
        }
        if (failure != null) {
            throw RuntimeCamelException.wrapRuntimeException(failure);
        }
        return exchange.getMessage();
    }

    private static String text(Message reply) {
        return requireNonNull(reply.getBody(String.class));
    }

    /** One user's ids are apart from another's, who could else have that user's replies, or block their writes. */
    private static Map<String, Object> requestId(ApiRequest request) {
        Map<String, Object> headers = new HashMap<>();
        String id = request.header("Idempotency-Key");
        if (id != null && !id.isBlank()) {
            String user = requireNonNull(AccessFilter.user(request.context())).name();
            headers.put(CacheConstants.REQUEST_ID, user.isEmpty() ? id : user + ":" + id);
        }
        return headers;
    }

    /** A form is what curl calls any body that it was told nothing about. */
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
