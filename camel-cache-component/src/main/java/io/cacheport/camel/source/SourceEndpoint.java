package io.cacheport.camel.source;

import static io.cacheport.camel.SheetFiles.pathOf;

import io.cacheport.camel.Bodies;
import io.cacheport.camel.kafka.KafkaDeliveries;
import io.cacheport.engine.Renames;
import io.cacheport.engine.SourceOrigin;
import io.cacheport.engine.Topic;
import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.file.Unpacked;
import io.cacheport.format.file.Unpacking;
import io.cacheport.jdbc.Connector;
import io.cacheport.memory.Reservation;
import io.cacheport.sheet.RequestHeaders;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SourceSettings;
import io.cacheport.sheet.UrlTemplate;
import io.cacheport.store.StoreException;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.request.Layout;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Text;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.support.ResourceHelper;
import org.jspecify.annotations.Nullable;

/** Reads the whole table that a sheet's source names: a document, or what a Camel endpoint answers. */
public final class SourceEndpoint implements SourceOrigin {
    private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]+:.*");
    private static final Duration LONGEST_CONNECT = Duration.ofSeconds(30);

    private final LoadContext loads;
    private final CamelContext context;
    private final Sheet sheet;
    private final SourceSettings source;
    private final String uri;
    private final @Nullable Path file;
    private final UriSecrets secrets;
    private final Duration longestSilence;
    private final Connector connector;
    private final @Nullable Supplier<Topic> topic;

    public SourceEndpoint(LoadContext loads, Sheet sheet, SourceSettings source, Duration longestSilence) {
        this.loads = loads;
        this.context = loads.camel();
        this.sheet = sheet;
        this.source = source;
        this.longestSilence = longestSilence;
        this.connector = new Connector(
                LONGEST_CONNECT.compareTo(longestSilence) < 0 ? LONGEST_CONNECT : longestSilence,
                longestSilence,
                loads.clock());
        this.secrets = new UriSecrets(context, source.uri());
        try {
            this.uri = besideSheet(context.resolvePropertyPlaceholders(source.uri()), sheet.location());
            this.file = uri.startsWith("file:") ? pathOf(uri) : null;
            this.topic = uri.startsWith("kafka:") ? topicSource() : null;
        } catch (RuntimeException e) {
            Exception fault = secrets.hideIn(e);
            throw new IllegalArgumentException(sheet.name() + ": source.uri is faulty: " + fault.getMessage(), fault);
        }
        try {
            headers();
        } catch (ValueException e) {
            throw new IllegalArgumentException(sheet.name() + ": " + e.getMessage(), e);
        }
    }

    /** They are resolved for each load, so that a secret can change. */
    private Map<String, String> headers() {
        return RequestHeaders.SOURCE.resolve(sheet, context::resolvePropertyPlaceholders);
    }

    /** Kafka's classes are optional, so none is loaded before this check. */
    private Supplier<Topic> topicSource() {
        if (context.getClassResolver().resolveClass(KafkaDeliveries.ENDPOINT_CLASS) == null) {
            throw new IllegalArgumentException(
                    "a topic is read with camel-kafka; add org.apache.camel:camel-kafka to the application");
        }
        return new TopicSource(loads, sheet, source, secrets);
    }

    @Override
    public @Nullable Supplier<Topic> topic() {
        return topic;
    }

    /**
     * Resolves a relative file against the sheet's location. The files of a sheet on the class path are on the class
     * path too.
     */
    private static String besideSheet(String uri, @Nullable String location) {
        if (!uri.startsWith("file:") || location == null || pathOf(uri).isAbsolute()) {
            return uri;
        }
        return location.startsWith("file:") || !SCHEME.matcher(location).matches()
                ? "file:" + pathOf(location).resolveSibling(pathOf(uri))
                : location.replaceFirst("[^/:]*$", "") + uri.substring("file:".length());
    }

    @Override
    public @Nullable Path file() {
        return file;
    }

    @Override
    public Renames renames() {
        return loads.renames();
    }

    @Override
    public ExecutorService threads() {
        return loads.threadsOf(sheet.name());
    }

    @Override
    public Duration longestSilence() {
        return longestSilence;
    }

    @Override
    public void read(RequestBuilder request) throws Exception {
        try {
            readByScheme(request);
        } catch (Rejection | StoreException e) {
            throw e; // not the source's failures; the caller handles them by their type
        } catch (Exception e) {
            throw secrets.hideIn(e);
        }
    }

    private void readByScheme(RequestBuilder request) throws Exception {
        if (file != null) {
            if (!Files.isRegularFile(file)) {
                throw new IOException(file + ": no such file");
            }
            readBytes(request, () -> Files.newInputStream(file), file.toString());
        } else if (uri.startsWith("classpath:")) {
            readBytes(request, () -> ResourceHelper.resolveMandatoryResourceAsInputStream(context, uri), uri);
        } else if (UrlTemplate.isWeb(uri)) {
            readDownload(request);
        } else if (uri.startsWith("sql:")) {
            try (SqlRows rows = new SqlRows(
                    SqlQuery.of(context, uri, resource -> besideSheet(resource, sheet.location())),
                    sheet,
                    connector,
                    longestSilence)) {
                readObjects(request.laidOutAs(Layout.COLUMNS), rows);
            }
        } else {
            new EndpointCall(loads, sheet, uri).ask(null, answer -> readAnswer(request, answer));
        }
    }

    private void readDownload(RequestBuilder request) throws IOException {
        try (Download download = new Download(uri, headers(), Download.Bounds.OF_A_TABLE, loads.clock())) {
            Body body = bodyOf(download::open, download.contentType());
            Format format = formatOf(body, download.contentType(), download.name());
            download.checkWhole(body, format);
            readFile(request, body, download.contentType(), download.name());
        }
    }

    private Request readAnswer(RequestBuilder request, Exchange answer) throws IOException {
        Message message = answer.getMessage();
        Object body = message.getBody();
        if (body == null) {
            return request.build();
        }
        if (!Bodies.isText(body)) {
            return readObjects(request, body);
        }
        Body text = Bodies.of(answer, sheet.name(), size -> {}, false);
        if (text instanceof Body.Bytes bytes && source.charset() != null) {
            text = new Body.Bytes(bytes.source(), source.charset());
        }
        String contentType = message.getHeader(Exchange.CONTENT_TYPE, String.class);
        return readFile(request, text, contentType, message.getHeader(Exchange.FILE_NAME, String.class));
    }

    private Request readObjects(RequestBuilder request, Object objects) throws IOException {
        return loads.mappers()
                .javaObjects()
                .open(sheet, objects, FormatOptions.at(source.records()))
                .read(request);
    }

    private void readBytes(RequestBuilder request, Body.Opener bytes, String name) throws IOException {
        readFile(request, bodyOf(bytes, null), null, name);
    }

    private Body bodyOf(Body.Opener bytes, @Nullable String contentType) {
        return new Body.Bytes(bytes, source.charset() != null ? source.charset() : Text.charset(contentType, null));
    }

    private @Nullable Format givenFormat() {
        return source.format() == null ? null : Words.constant(Format.class, source.format());
    }

    private Format formatOf(Body body, @Nullable String contentType, @Nullable String name) {
        Format given = givenFormat();
        return given != null ? given : Format.ofDocument(contentType, name, body);
    }

    private Request readFile(RequestBuilder request, Body body, @Nullable String contentType, @Nullable String name)
            throws IOException {
        // A format that the sheet gives counts for more than a name that ends in .properties.
        try (Reservation texts = loads.budget().newReservation();
                Unpacked file = source.format() != null
                        ? new Unpacked(body, null, null, unpacking(texts))
                        : new Unpacked(body, contentType, name, unpacking(texts))) {
            file.unpack(request);
            texts.shrinkTo(0); // a workbook's texts are on disk by now
            return file.read(request, givenFormat(), FormatOptions.at(source.records()));
        }
    }

    private Unpacking unpacking(Reservation texts) {
        return Unpacking.of(source.tab(), false, bytes -> {
            if (!texts.growTo(Math.min(bytes, texts.most()))) {
                throw StoreException.busy();
            }
        });
    }
}
