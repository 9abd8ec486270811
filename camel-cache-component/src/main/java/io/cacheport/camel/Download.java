package io.cacheport.camel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A document from the web, in a temporary file. So it is whole before any of it is read, and can be read again. */
final class Download implements Closeable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration LONGEST = Duration.ofMinutes(10);

    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .connectTimeout(PATIENCE)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .version(HttpClient.Version.HTTP_1_1)
            .build();

    private final Path file;
    private final @Nullable String contentType;

    /** Fetches a document. A user and password in the URI are sent by Basic authentication. */
    Download(URI uri) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(uri).timeout(PATIENCE);
        if (uri.getUserInfo() != null) {
            request.header(
                    "Authorization",
                    "Basic "
                            + Base64.getEncoder()
                                    .encodeToString(uri.getUserInfo().getBytes(UTF_8)));
        }
        file = Files.createTempFile("cacheport-", ".source");
        Future<HttpResponse<Path>> fetching = CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofFile(file));
        boolean isWhole = false;
        try {
            HttpResponse<Path> response = fetching.get(LONGEST.toSeconds(), TimeUnit.SECONDS);
            if (response.statusCode() != 200) {
                throw new IOException(uri.getHost() + " answers with the status " + response.statusCode());
            }
            contentType = response.headers().firstValue("Content-Type").orElse(null);
            isWhole = true;
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException(
                    uri.getHost() + " gives no whole answer", e instanceof TimeoutException ? e : e.getCause());
        } finally {
            if (!isWhole) {
                fetching.cancel(true);
                Files.deleteIfExists(file);
            }
        }
    }

    @Nullable
    String contentType() {
        return contentType;
    }

    InputStream open() throws IOException {
        return Files.newInputStream(file);
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(file);
    }
}
