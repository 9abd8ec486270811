package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.cacheport.format.Format;
import io.cacheport.table.Fault;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.URLEncoder;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.Exchange;

/** A response: its status, its headers, and a body that is an array if it is short, and else an {@link InputStream}. */
record HttpReply(int status, Map<String, String> headers, Object body) {
    static final String JSON = "application/json";
    private static final int LONGEST_UNSTREAMED = 256 << 10;
    private static final int PIECE_CHARACTERS = 16 << 10;
    static final HttpReply UNFORESEEN = error(500, "The request failed in the server, whose log says why");

    static HttpReply of(int status, String contentType, byte[] body) {
        return new HttpReply(
                status,
                Map.of(Exchange.CONTENT_TYPE, contentType),
                body.length > LONGEST_UNSTREAMED ? new ByteArrayInputStream(body) : body);
    }

    static HttpReply of(int status, Format format, CharSequence text) {
        return text(status, format.contentType(), text);
    }

    static HttpReply text(int status, String mediaType, CharSequence text) {
        String type = mediaType.equals(JSON) ? JSON : mediaType + "; charset=utf-8";
        return text.length() <= LONGEST_UNSTREAMED
                ? of(status, type, text.toString().getBytes(UTF_8))
                : new HttpReply(status, Map.of(Exchange.CONTENT_TYPE, type), encoded(text, 0, text.length()));
    }

    /** Encodes a part of a text a piece at a time as it is read, so that the heap does not hold it twice. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing newer
    static InputStream encoded(CharSequence text, int start, int end) {
        return new SequenceInputStream(new Enumeration<InputStream>() {
            private int next = start;

            @Override
            public boolean hasMoreElements() {
                return next < end;
            }

            @Override
            public InputStream nextElement() {
                int from = next;
                next = Math.min(from + PIECE_CHARACTERS, end);
                if (next < end && Character.isHighSurrogate(text.charAt(next - 1))) {
                    next++;
                }
                return new ByteArrayInputStream(
                        text.subSequence(from, next).toString().getBytes(UTF_8));
            }
        });
    }

    static HttpReply json(int status, JsonNode json) {
        return of(status, Format.JSON, json.toString());
    }

    static HttpReply stream(String contentType, InputStream body) {
        return new HttpReply(200, Map.of(Exchange.CONTENT_TYPE, contentType), body);
    }

    /** Answers a request that reached no port. */
    static HttpReply error(int status, String reason) {
        return json(status, JsonNodeFactory.instance.objectNode().put("error", reason));
    }

    static HttpReply tryAgain(int status, String reason) {
        return error(status, reason).with("Retry-After", "1");
    }

    /** Answers a rejected message with its rows. */
    static HttpReply rejected(Fault.Code code, Format format, String rows) {
        int status = switch (code) {
            case TOO_LARGE -> 413;
            case CACHE_FULL -> 507;
            case CONFLICT -> 409;
            default -> 400;
        };
        return of(status, format, rows);
    }

    HttpReply with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new HttpReply(status, more, body);
    }

    /** Spells any text so that it can be in a header. */
    static String percentEncoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** Adds the link to the next page of a path with a query. */
    HttpReply withNext(String path, List<Map.Entry<String, String>> query, int limit, String cursor) {
        return with(
                "Link",
                Stream.concat(
                                query.stream(),
                                Stream.of(
                                        Map.entry(ApiRequest.LIMIT, Integer.toString(limit)),
                                        Map.entry(ApiRequest.CURSOR, cursor)))
                        .map(parameter -> URLEncoder.encode(parameter.getKey(), UTF_8) + "="
                                + URLEncoder.encode(parameter.getValue(), UTF_8))
                        .collect(Collectors.joining("&", "<" + path + "?", ">; rel=\"next\"")));
    }

    /** Sends a reply whose body is an array. */
    void sendTo(HttpServerResponse response) {
        headers.forEach(response::putHeader);
        response.setStatusCode(status).end(Buffer.buffer((byte[]) body));
    }
}
