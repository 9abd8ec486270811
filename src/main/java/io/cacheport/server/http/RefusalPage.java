package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.value.Sha256;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import org.apache.camel.Exchange;

/** What a person sees who opens the console and is refused. It has its own style, as the console's files would be refused too. */
final class RefusalPage {
    private static final String STYLE = """
            body { display: grid; place-content: center; min-height: 80vh; margin: 1rem; font: 0.9375rem/1.5 Inter, system-ui, sans-serif; }
            main { max-width: 26rem; }
            h1 { margin: 0; font-size: 1.5rem; font-weight: 600; }
            a { display: inline-block; padding: 0.5rem 1rem; border-radius: 7px; background: #0f766e; color: #fff; text-decoration: none; }""";
    private static final String PAGE = """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta name="color-scheme" content="light dark">
            <title>Cacheport</title>
            <style>%s</style>
            <main><h1>%s</h1><p>%s.</p><a href="./">%s</a></main>
            """;
    private static final String POLICY =
            "default-src 'none'; frame-ancestors 'none'; style-src 'sha256-" + hash() + "'";

    private RefusalPage() {}

    static boolean isFor(HttpServerRequest request) {
        String accept = request.getHeader("Accept");
        return "/".equals(request.path()) && accept != null && accept.startsWith("text/html");
    }

    /** Returns an {@link HttpReply#error} as a page, with its status and headers. */
    static HttpReply of(HttpReply error) {
        String page = error.status() == 401
                ? PAGE.formatted(
                        STYLE,
                        "You are not logged in",
                        "Cacheport needs your user name and password. If it does not take them, ask whoever runs this server",
                        "Log in")
                : PAGE.formatted(STYLE, "Cacheport can’t be opened", escaped(reasonOf(error)), "Try again");
        return new HttpReply(error.status(), error.headers(), page.getBytes(UTF_8))
                .with(Exchange.CONTENT_TYPE, "text/html; charset=utf-8")
                .with("Content-Security-Policy", POLICY);
    }

    private static String reasonOf(HttpReply error) {
        try {
            return new ObjectMapper()
                    .readTree((byte[]) error.body())
                    .path("error")
                    .asText();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }

    private static String hash() {
        return Base64.getEncoder().encodeToString(Sha256.start().digest(STYLE.getBytes(UTF_8)));
    }
}
