package io.cacheport.camel.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cacheport.memory.Spool;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import io.cacheport.value.Words;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A document from the web, in a spool, so that it is complete before it is read and can be read again. It uses
 * {@link HttpURLConnection}, as the newer client refuses a host with an underscore, which containers often have.
 */
final class Download implements Closeable {
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);
    private static final Duration LONGEST = Duration.ofMinutes(10);
    private static final int MOST_REDIRECTS = 5;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

    private final Address address;
    private final Spool file;
    private final @Nullable String contentType;
    private final boolean isGzip;
    private final boolean showsItsEnd;

    /** A URL without its user and password, which {@code login} keeps as they were written. */
    private record Address(URI url, String origin, @Nullable String login) {
        private static final Pattern PARTS =
                Pattern.compile("(?i)(https?://)(?:([^/?#]*)@)?((?:[\\w.-]+|\\[[^]]+])(?::\\d{0,5})?)([/?#].*|)");
        private static final String MEND = "; write it as https://user:password@host:port/path,"
                + " with %20 for a space, and %25, %2F, %3F and %23 for a password's %, /, ? and #";

        static Address of(String text) throws IOException {
            Matcher parts = PARTS.matcher(parse(text).toASCIIString());
            if (!parts.matches()) {
                throw new IOException("the URL has no valid host and port" + MEND);
            }
            String origin = (parts.group(1) + parts.group(3)).toLowerCase(Locale.ROOT);
            return new Address(parse(origin + parts.group(4)), origin, parts.group(2));
        }

        private static URI parse(String text) throws IOException {
            try {
                return new URI(text);
            } catch (URISyntaxException e) {
                // The exception's message quotes the URL, so the exception is not kept as the cause.
                throw new IOException("the URL is faulty (" + e.getReason() + ")" + MEND);
            }
        }

        /** A password goes only to the server that it was given for. */
        Address redirectedTo(String location) throws IOException {
            Address next = of(resolve(location));
            if (origin.startsWith("https:") && !next.origin.startsWith("https:")) {
                throw new IOException(origin + " redirects to " + next.origin + ", which is not encrypted");
            }
            return next.login == null && next.origin.equals(origin) ? new Address(next.url, origin, login) : next;
        }

        /**
         * {@link URI#resolve} follows an older standard, by which a location with no path drops the last segment of the
         * base path.
         */
        private String resolve(String location) throws IOException {
            String document = origin + (url.getRawPath().isEmpty() ? "/" : url.getRawPath());
            if (location.startsWith("?")) {
                return document + location;
            }
            if (location.isEmpty() || location.startsWith("#")) {
                return url.toString();
            }
            return parse(document).resolve(parse(location)).toString();
        }

        HttpURLConnection connection() throws IOException {
            HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
            connection.setConnectTimeout((int) LONGEST_SILENCE.toMillis());
            connection.setReadTimeout((int) LONGEST_SILENCE.toMillis());
            connection.setInstanceFollowRedirects(false); // it would not follow one from http to https
            connection.setUseCaches(false);
            connection.setRequestProperty("Accept", "*/*");
            connection.setRequestProperty("Accept-Encoding", "gzip");
            if (login != null) {
                byte[] plain =
                        URLDecoder.decode(login.replace("+", "%2B"), UTF_8).getBytes(UTF_8);
                connection.setRequestProperty(
                        "Authorization", "Basic " + Base64.getEncoder().encodeToString(plain));
            }
            return connection;
        }
    }

    /** Fetches a document. A user and password in the URL are sent by Basic authentication. */
    Download(String url, Clock clock) throws IOException {
        address = Address.of(url);
        HttpURLConnection answer = follow(address);
        try {
            String encoding =
                    requireNonNullElse(answer.getContentEncoding(), "identity").toLowerCase(Locale.ROOT);
            isGzip = encoding.equals("gzip") || encoding.equals("x-gzip");
            if (!isGzip && !encoding.equals("identity") && !encoding.isEmpty()) {
                throw new IOException(address.origin + " answers in the encoding " + Words.quote(encoding)
                        + "; have it send gzip, or none");
            }
            boolean isChunked = "chunked".equalsIgnoreCase(answer.getHeaderField("Transfer-Encoding"));
            long length = isChunked ? -1 : answer.getContentLengthLong();
            showsItsEnd = isGzip || isChunked || length >= 0;
            contentType = answer.getContentType();
            file = save(answer, length, clock.deadlineIn(LONGEST));
        } finally {
            answer.disconnect();
        }
    }

    private static HttpURLConnection follow(Address first) throws IOException {
        Address at = first;
        for (int redirects = 0; ; redirects++) {
            HttpURLConnection connection = at.connection();
            int status;
            try {
                status = connection.getResponseCode();
            } catch (IOException e) {
                connection.disconnect();
                throw new IOException(at.origin + " gives no answer", e);
            }
            if (status == HttpURLConnection.HTTP_OK) {
                return connection;
            }
            String location = connection.getHeaderField("Location");
            connection.disconnect();
            if (!REDIRECTS.contains(status) || location == null || redirects == MOST_REDIRECTS) {
                throw new IOException(at.origin + " answers with the status " + status);
            }
            at = at.redirectedTo(location);
        }
    }

    private Spool save(HttpURLConnection answer, long length, Deadline deadline) throws IOException {
        Spool saved = new Spool();
        try (InputStream in = answer.getInputStream();
                OutputStream out = saved.output()) {
            byte[] buffer = new byte[64 << 10];
            long size = 0;
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
                if (Thread.currentThread().isInterrupted() || deadline.hasPassed()) {
                    throw new InterruptedIOException("it was stopped, or took over ten minutes");
                }
                out.write(buffer, 0, read);
                size += read;
            }
            if (size < length) {
                throw new IOException("it ends after " + size + " of " + length + " bytes");
            }
            return saved;
        } catch (IOException e) {
            saved.close();
            throw new IOException(address.origin + " gives no whole answer", e);
        }
    }

    @Nullable
    String contentType() {
        return contentType;
    }

    /** Returns the path of the URL, whose extension may name the format. */
    String name() {
        return address.url.getPath();
    }

    /**
     * Whether a truncated download would have been noticed. With no length, chunks or gzip, a broken connection looks
     * like the end.
     */
    boolean showsItsEnd() {
        return showsItsEnd;
    }

    InputStream open() throws IOException {
        return isGzip ? new GZIPInputStream(file.open(), 64 << 10) : file.open();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
