package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.server.access.Logins;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/** A client of a server on this machine, with the headers that it sends on every request. */
public record Web(HttpClient client, URI base, Map<String, String> headers) {
    private static final HttpClient PLAIN = HttpClient.newHttpClient();

    public static Web at(int port) {
        return new Web(PLAIN, URI.create("http://127.0.0.1:" + port), Map.of());
    }

    public static Web at(String url) {
        return new Web(PLAIN, URI.create(url), Map.of());
    }

    public Web with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Web(client, base, more);
    }

    public Web as(String user) {
        return as(user, Logins.password(user));
    }

    public Web as(String user, String password) {
        return with(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    public HttpResponse<String> get(String path) {
        return send("GET", path, BodyPublishers.noBody());
    }

    public HttpResponse<String> post(String path, String body) {
        return send("POST", path, BodyPublishers.ofString(body));
    }

    public HttpResponse<String> delete(String path) {
        return send("DELETE", path, BodyPublishers.noBody());
    }

    public HttpResponse<String> send(String method, String path, BodyPublisher body) {
        return send(method, path, body, BodyHandlers.ofString());
    }

    public <T> HttpResponse<T> send(String method, String path, BodyPublisher body, HttpResponse.BodyHandler<T> reply) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path))
                .method(method, body)
                .timeout(Duration.ofMinutes(2));
        headers.forEach(request::header);
        try {
            return client.send(request.build(), reply);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(method + " " + path, e);
        }
    }

    /** Sends what {@link HttpClient} will not, and returns the whole response. */
    public String raw(String requestLine, String host) throws IOException {
        try (Socket socket = open(requestLine, "Host: " + host, "Connection: close")) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    /** Sends the head of a request. */
    public Socket open(String requestLine, String... headerLines) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), base.getPort());
        socket.setSoTimeout(120_000);
        socket.getOutputStream()
                .write((requestLine + " HTTP/1.1\r\n" + String.join("\r\n", headerLines) + "\r\n\r\n").getBytes(UTF_8));
        return socket;
    }

    public static JsonNode json(HttpResponse<String> response) {
        try {
            return new ObjectMapper().readTree(response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(response.statusCode() + " " + response.body(), e);
        }
    }

    public static String header(HttpResponse<?> response, String name) {
        return response.headers().firstValue(name).orElse(null);
    }
}
