package io.cacheport.server.http;

import static java.util.Objects.requireNonNull;

import io.cacheport.value.Words;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files that are served from the jar: the console, its chart library, the schema of its sheet form, and the OpenAPI description. */
final class StaticFiles {
    private static final String CHARTS = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Pattern FILE = Pattern.compile("(?:[a-z]+|(uPlot)\\.[a-z]+)\\.(js|css|svg)");
    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript; charset=utf-8", "css", "text/css; charset=utf-8", "svg", "image/svg+xml");

    /** With trusted types and no policy for them, no string can become markup, even through a bug in the console. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    private StaticFiles() {}

    static HttpReply console() throws IOException {
        return resource("console/index.html", "text/html; charset=utf-8").with("Content-Security-Policy", POLICY);
    }

    static HttpReply consoleFile(ApiRequest request) throws IOException {
        String name = requireNonNull(request.context().pathParam("file"));
        if (name.equals("schema.json")) {
            return resource("/io/cacheport/sheet/cache.schema.json", HttpReply.JSON);
        }
        Matcher file = FILE.matcher(name);
        if (!file.matches()) {
            throw missing(name);
        }
        return resource((file.group(1) == null ? "console/" : CHARTS) + name, requireNonNull(TYPES.get(file.group(2))));
    }

    static HttpReply openApi() throws IOException {
        return resource("openapi.json", HttpReply.JSON);
    }

    private static HttpReply resource(String name, String contentType) throws IOException {
        try (InputStream content = StaticFiles.class.getResourceAsStream(name)) {
            if (content == null) {
                throw missing(name);
            }
            return HttpReply.of(200, contentType, content.readAllBytes());
        }
    }

    private static HttpRefusal missing(String name) {
        return new HttpRefusal(404, "The console has no file " + Words.quote(name));
    }
}
