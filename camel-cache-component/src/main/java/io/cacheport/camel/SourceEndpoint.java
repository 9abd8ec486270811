package io.cacheport.camel;

import static io.cacheport.camel.SheetFiles.pathOf;

import io.cacheport.engine.SourceKeeper;
import io.cacheport.format.Body;
import io.cacheport.format.Format;
import io.cacheport.format.FormatOptions;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Source;
import io.cacheport.table.Request;
import io.cacheport.table.RequestBuilder;
import io.cacheport.value.Text;
import io.cacheport.value.Words;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.support.ResourceHelper;
import org.jspecify.annotations.Nullable;

/** Reads the whole table that a sheet's source names: a document, or what a Camel endpoint answers. */
final class SourceEndpoint implements SourceKeeper.Origin {
    private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]+:.*");

    private final CacheComponent component;
    private final CamelContext context;
    private final Sheet sheet;
    private final Source source;
    private final String uri;

    SourceEndpoint(CacheComponent component, Sheet sheet, Source source) {
        this.component = component;
        this.context = component.getCamelContext();
        this.sheet = sheet;
        this.source = source;
        this.uri = besideSheet(context.resolvePropertyPlaceholders(source.uri()), sheet.location());
    }

    /** A sheet on the class path has its files there too. */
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
        return uri.startsWith("file:") ? pathOf(uri) : null;
    }

    @Override
    public ExecutorService threads() {
        return component.running().loads(sheet.name());
    }

    @Override
    public void read(RequestBuilder request) throws Exception {
        Path file = file();
        if (file != null) {
            if (!Files.isRegularFile(file)) {
                throw new IOException(file + ": no such file");
            }
            readBytes(request, () -> Files.newInputStream(file), null, file.toString());
        } else if (uri.startsWith("classpath:")) {
            readBytes(request, () -> ResourceHelper.resolveMandatoryResourceAsInputStream(context, uri), null, uri);
        } else if (uri.startsWith("http:") || uri.startsWith("https:")) {
            try (Download download = new Download(URI.create(uri))) {
                readBytes(
                        request,
                        download::open,
                        download.contentType(),
                        URI.create(uri).getPath());
            }
        } else if (uri.startsWith("sql:")) {
            try (SqlRows rows = new SqlRows(context.getEndpoint(uri), sheet)) {
                readObjects(request, rows);
            }
        } else {
            new EndpointCall(component, sheet, uri).ask(null, answer -> readAnswer(request, answer));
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
        return readText(
                request,
                text instanceof Body.Bytes bytes && source.charset() != null
                        ? new Body.Bytes(bytes.source(), source.charset())
                        : text,
                message.getHeader(Exchange.CONTENT_TYPE, String.class),
                message.getHeader(Exchange.FILE_NAME, String.class));
    }

    private Request readObjects(RequestBuilder request, Object objects) throws IOException {
        return component
                .running()
                .javaObjects()
                .open(sheet, objects, FormatOptions.at(source.records()))
                .read(request);
    }

    private void readBytes(RequestBuilder request, Body.Source bytes, @Nullable String contentType, String name)
            throws IOException {
        readText(
                request,
                new Body.Bytes(bytes, source.charset() != null ? source.charset() : Text.charset(contentType, null)),
                contentType,
                name);
    }

    private Request readText(RequestBuilder request, Body body, @Nullable String contentType, @Nullable String name)
            throws IOException {
        Format format = source.format() != null
                ? Words.constant(Format.class, source.format())
                : Format.ofDocument(contentType, name, body);
        return format.open(sheet, body, FormatOptions.at(source.records())).read(request);
    }
}
