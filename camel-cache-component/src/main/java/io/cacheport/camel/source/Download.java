package io.cacheport.camel.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.Packing;
import io.cacheport.format.file.Gzip;
import io.cacheport.memory.Spool;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import io.cacheport.value.Words;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.Reader;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A document from the web, in a spool, so that it is complete before it is read and can be read again. It uses
 * {@link HttpURLConnection}, as the newer client refuses a host with an underscore, which containers often have.
 */
final class Download implements Closeable {
    private static final int MOST_REDIRECTS = 5;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

    /** How long a server may be silent, how long its answer may take, and how large that may be, also when unpacked. */
    record Bounds(Duration silence, Duration longest, long bytes) {
        /** A table may be as large as the disk. */
        static final Bounds OF_A_TABLE = new Bounds(Duration.ofSeconds(30), Duration.ofMinutes(10), Long.MAX_VALUE);
    }

    /** The server has answered 404 or 204. */
    static final class NoDocument extends IOException {
        private static final long serialVersionUID = 1;

        NoDocument(String message) {
            super(message);
        }
    }

    private final Address address;
    private final Bounds bounds;
    private final Clock clock;
    private final Spool file;
    private final @Nullable String contentType;
    private final boolean isGzip;
    private final boolean showsItsEnd;

    /** A URL without its user and password, which {@code login} keeps as they were written. */
    private record Address(URI url, String origin, @Nullable String login, Map<String, String> headers) {
        private static final Pattern PARTS =
                Pattern.compile("(?i)(https?://)(?:([^/?#]*)@)?((?:[\\w.-]+|\\[[^]]+])(?::\\d{0,5})?)([/?#].*|)");
        private static final String MEND = "; write it as https://user:password@host:port/path,"
                + " with %20 for a space, and %25, %2F, %3F and %23 for a password's %, /, ? and #";

        static Address of(String text, Map<String, String> headers) throws IOException {
            Matcher parts = PARTS.matcher(parse(text).toASCIIString());
            if (!parts.matches()) {
                throw new IOException("the URL has no valid host and port" + MEND);
            }
            String origin = (parts.group(1) + parts.group(3)).toLowerCase(Locale.ROOT);
            return new Address(parse(origin + parts.group(4)), origin, parts.group(2), headers);
        }

        private static URI parse(String text) throws IOException {
            try {
                return new URI(text);
            } catch (URISyntaxException e) {
                // The exception's message quotes the URL, so the exception is not kept as the cause.
                throw new IOException("the URL is faulty (" + e.getReason() + ")" + MEND);
            }
        }

        /** A password and headers go only to the server that they were given for. */
        Address redirectedTo(String location) throws IOException {
            Address next = of(resolve(location), Map.of());
            if (origin.startsWith("https:") && !next.origin.startsWith("https:")) {
                throw new IOException(origin + " redirects to " + next.origin + ", which is not encrypted");
            }
            return next.origin.equals(origin)
                    ? new Address(next.url, origin, next.login != null ? next.login : login, headers)
                    : next;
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

        HttpURLConnection connection(Duration silence) throws IOException {
            int millis = (int) Math.min(silence.toMillis(), Integer.MAX_VALUE);
            HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
            connection.setConnectTimeout(millis);
            connection.setReadTimeout(millis);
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
            headers.forEach(connection::setRequestProperty);
            return connection;
        }
    }

    /** Fetches a document. A user and password in the URL are sent by Basic authentication. */
    Download(String url, Map<String, String> headers, Bounds bounds, Clock clock) throws IOException {
        this(Address.of(url, headers), bounds, clock);
    }

    private Download(Address address, Bounds bounds, Clock clock) throws IOException {
        this.address = address;
        this.bounds = bounds;
        this.clock = clock;
        HttpURLConnection answer = follow(address, bounds.silence);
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
            file = save(answer, length, clock.deadlineIn(bounds.longest));
        } finally {
            answer.disconnect();
        }
    }

    /** Throws if a URL is faulty, and asks no server. */
    static void check(String url) throws IOException {
        Address.of(url, Map.of());
    }

    private static HttpURLConnection follow(Address first, Duration silence) throws IOException {
        Address at = first;
        for (int redirects = 0; ; redirects++) {
            HttpURLConnection connection = at.connection(silence);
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
                String failure = at.origin + " answers with the status " + status;
                throw status == HttpURLConnection.HTTP_NOT_FOUND || status == HttpURLConnection.HTTP_NO_CONTENT
                        ? new NoDocument(failure)
                        : new IOException(failure);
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
                    throw new InterruptedIOException(
                            "it was stopped, or took over " + bounds.longest.toSeconds() + " seconds");
                }
                out.write(buffer, 0, read);
                size += read;
                checkSize(size);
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

    private void checkSize(long size) throws IOException {
        if (size > bounds.bytes) {
            throw new IOException("the answer is over " + (bounds.bytes >> 20) + " MiB");
        }
    }

    /** Returns its size as {@link #open} gives it, or throws as soon as that is past the bounds. */
    long unpackedSize() throws IOException {
        if (!isGzip) {
            return file.size();
        }
        try (InputStream in = open()) {
            byte[] buffer = new byte[8192];
            long size = 0;
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
                size += read;
                checkSize(size);
            }
            return size;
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
     * Throws if its text may have been cut off. With no length, chunks or gzip, a broken connection looks like the end. A
     * truncated archive, XML document or JSON array fails to parse, but lines don't. So a table's last line must have its end,
     * and a second download must have as many lines. The values in them may have changed meanwhile.
     */
    void checkWhole(Body body, Format format) throws IOException {
        if (showsItsEnd || format == Format.XML || Packing.of(body) != Packing.NONE) {
            return;
        }
        if (format == Format.JSON && body.firstMark() == '[') {
            return;
        }
        if (format != Format.JSON && !endsLine(body)) {
            throw new IOException("the download seems cut off, as it has no length and its last line has no end;"
                    + " if it is whole, have the server end that line or send a Content-Length");
        }
        try (Download again = new Download(address, bounds, clock)) {
            long first = countLines();
            long second = again.countLines();
            if (first != second) {
                throw new IOException("the download seems cut off, as it has no length, and had " + first
                        + " lines and then " + second + "; if both are whole, have the server send a Content-Length");
            }
        } catch (NoDocument e) {
            // A loader would take this for a miss.
            throw new IOException(
                    "the download has no length, and could not be repeated to check that it is whole;"
                            + " have the server send a Content-Length",
                    e);
        }
    }

    /** Counts the lines that are not empty. */
    private long countLines() throws IOException {
        long lines = 0;
        long size = 0;
        boolean isInLine = false;
        byte[] buffer = new byte[8192];
        try (InputStream in = open()) {
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
                size += read;
                checkSize(size);
                for (int i = 0; i < read; i++) {
                    boolean isText = buffer[i] != '\n' && buffer[i] != '\r';
                    lines += isText && !isInLine ? 1 : 0;
                    isInLine = isText;
                }
            }
        }
        return lines;
    }

    private static boolean endsLine(Body body) throws IOException {
        char last = '\n';
        char[] buffer = new char[8192];
        try (Reader text = body.reader()) {
            for (int read = text.read(buffer); read > 0; read = text.read(buffer)) {
                last = buffer[read - 1];
            }
        }
        return last == '\n' || last == '\r';
    }

    InputStream open() throws IOException {
        return isGzip ? Gzip.open(file.open()) : file.open();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
