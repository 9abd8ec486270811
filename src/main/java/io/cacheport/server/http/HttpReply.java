package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.cacheport.format.Format;
import io.cacheport.table.Fault;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.commons.io.input.CharSequenceInputStream;

/** A response: its status, its headers, and a body of bytes or an {@link InputStream}. */
record HttpReply(int status, Map<String, String> headers, Object body) {
    static final String JSON = "application/json";

    /** Camel sends a buffer at once, but copies it whole to do so. An array it streams. */
    private static final int LARGEST_BUFFER = 1 << 20;

    static HttpReply of(int status, String contentType, byte[] body) {
        return new HttpReply(
                status,
                Map.of(Exchange.CONTENT_TYPE, contentType),
                body.length > LARGEST_BUFFER ? body : ByteBuffer.wrap(body));
    }

    static HttpReply of(int status, Format format, String text) {
        return text(status, format.contentType(), text);
    }

    /** A long text is encoded as it is sent, so that the heap does not hold it twice. */
    static HttpReply text(int status, String mediaType, String text) {
        String type = mediaType.equals(JSON) ? JSON : mediaType + "; charset=utf-8";
        if (text.length() <= LARGEST_BUFFER) {
            return of(status, type, text.getBytes(UTF_8));
        }
        InputStream encoded = CharSequenceInputStream.builder()
                .setCharSequence(text)
                .setCharset(UTF_8)
                .get();
        return new HttpReply(status, Map.of(Exchange.CONTENT_TYPE, type), encoded);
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

    /** Answers a rejected message with its rows. */
    static HttpReply rejected(Fault.Code code, Format format, String rows) {
        int status = switch (code) {
            case TOO_LARGE -> 413;
            case CACHE_FULL -> 507;
            default -> 400;
        };
        return of(status, format, rows);
    }

    HttpReply with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new HttpReply(status, more, body);
    }

    /** Leaves the body for Camel to send at the end of a route. */
    void setOn(Message message, HttpServerResponse response) {
        message.setHeader(Exchange.HTTP_RESPONSE_CODE, status);
        message.setBody(body);
        // Not as Camel headers, which would lose those that its filter keeps out of responses.
        headers.forEach(response::putHeader);
    }

    /** Sends a short answer to a request that reaches no route. */
    void sendTo(HttpServerResponse response) {
        headers.forEach(response::putHeader);
        response.setStatusCode(status).end(Buffer.buffer(((ByteBuffer) body).array()));
    }
}
