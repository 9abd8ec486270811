package io.cacheport.camel.operation;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.Bodies;
import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.CacheReply;
import io.cacheport.camel.MessageOption;
import io.cacheport.camel.Port;
import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.format.common.FormattedMessage;
import io.cacheport.format.file.Unpacked;
import io.cacheport.format.file.Unpacking;
import io.cacheport.format.objects.JavaObjects;
import io.cacheport.format.objects.ObjectMessage;
import io.cacheport.memory.Reservation;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoreException;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.request.EntryShapes;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Words;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** A Camel message as a cache sees it: text in a format, or Java objects. It is answered in kind. */
public final class TableMessage {
    /** The most characters that a row in JSON has beside its fields. */
    private static final int JSON_ROW = 52;

    private static final Body NO_BODY = new Body.Text("");

    private final ObjectMappers mappers;
    private final Sheet sheet;
    private final @Nullable EndpointOptions endpoint;
    private final Exchange exchange;
    private FormatOptions options = FormatOptions.NONE;
    private final boolean isText;
    private final boolean hasOurHeaders;
    private final @Nullable Object askedFormat;
    private final @Nullable Format formatInHeader;
    private @Nullable Body body;
    private long bodyBytes;
    private boolean answersInJson;
    private boolean wasUnpacked;
    private @Nullable String tab;
    private @Nullable Format format;
    private @Nullable FormattedMessage message;
    private @Nullable ObjectMessage objects;

    /** Takes a message that was sent to an endpoint, or else one that a loader answered. */
    public TableMessage(ObjectMappers mappers, Sheet sheet, @Nullable EndpointOptions endpoint, Exchange exchange) {
        this.mappers = mappers;
        this.sheet = sheet;
        this.endpoint = endpoint;
        this.exchange = exchange;
        this.isText = Bodies.isText(exchange.getMessage().getBody());
        this.hasOurHeaders = endpoint != null && MessageOption.hasOurHeaders(exchange.getMessage());
        this.askedFormat = !hasOurHeaders ? null : header(CacheConstants.REPLY_FORMAT, Object.class);
        this.formatInHeader = askedFormat == null
                ? null
                : exchange.getContext().getTypeConverter().tryConvertTo(Format.class, exchange, askedFormat);
    }

    public Request read(RequestBuilder request, FormatOptions given, Reservation reservation) throws IOException {
        options = given;
        if (askedFormat != null && formatInHeader == null) {
            throw new Rejection(
                    Fault.Code.INVALID_VALUE,
                    sheet.name() + ": the header " + CacheConstants.REPLY_FORMAT + " is "
                            + Words.quote(askedFormat.toString()) + "; "
                            + Words.didYouMean(
                                    askedFormat.toString(),
                                    Arrays.stream(Format.values())
                                            .map(Words::of)
                                            .toList()));
        }
        if (isText) {
            Body content = body();
            if (Unpacked.isNeeded(content, contentType(), endpointFormat() == null ? fileName() : null)) {
                return readUnpacked(content, request, reservation);
            }
            // A new table goes to the shards as it is read.
            if (request.intent() != Intent.REPLACE && !reservation.growForBody(bodyBytes)) {
                throw StoreException.busy();
            }
            return message(content).read(request);
        }
        Bodies.keepOneShotObjects(exchange.getMessage(), sheet.name(), isLimited());
        return objects().read(request);
    }

    /** Returns the message as an entry that may have a known shape, or null if it must be {@linkplain #read read} anyway. */
    EntryShapes.@Nullable Candidate candidate(TableOptions given, EntryShapes shapes) {
        options = given.format();
        return isText || askedFormat != null || options.records() != null
                ? null
                : mappers.javaObjects()
                        .candidate(
                                exchange.getMessage().getBody(), given.search().names(), shapes);
    }

    private Request readUnpacked(Body content, RequestBuilder request, Reservation reservation) throws IOException {
        wasUnpacked = true;
        long before = reservation.bytes();
        Unpacking how = Unpacking.of(tab, request.isLimited(), bytes -> {
            if (!reservation.growTo(Math.min(before + bytes, reservation.most()))) {
                throw StoreException.busy();
            }
        });
        try (Unpacked file = new Unpacked(content, contentType(), fileName(), how)) {
            file.unpack(request);
            reservation.shrinkTo(before); // a workbook's texts are on disk by now
            if (request.intent() != Intent.REPLACE && !reservation.growForBody(file.size())) {
                throw StoreException.busy();
            }
            message(content); // which settles the format of the reply
            return file.read(request, endpointFormat(), options);
        }
    }

    /** Names the worksheet to read, if the message is a workbook. */
    void readTab(@Nullable String name) {
        tab = name;
    }

    public boolean isBlank() throws IOException {
        if (!isText) {
            return exchange.getMessage().getBody() instanceof Optional<?> optional && optional.isEmpty();
        }
        try (Reader reader = body().reader()) {
            int c = reader.read();
            while (Character.isWhitespace(c)) {
                c = reader.read();
            }
            return c < 0;
        } catch (CharacterCodingException e) {
            return false; // reading the message will say what is wrong with it
        }
    }

    /** Whether it came with any header of Cacheport's, such as an option or a request id. */
    boolean hasOurHeaders() {
        return hasOurHeaders;
    }

    /** Whether the reply is Java objects. */
    boolean wantsObjects() {
        return (endpoint != null && endpoint.typedReply()) || (!isText && replyFormat() == null);
    }

    /** Returns the most characters that a row of the reply has beside its values, or 0 if the reply stays rows. */
    int rowMarkup() {
        if (wantsObjects()) {
            return 0;
        }
        int inJson = JSON_ROW;
        for (Field field : sheet.fields()) {
            inJson += field.jsonMember().length + 2;
        }
        return Math.max(inJson, formatOfReply() == Format.JSON ? 0 : replying().rowMarkup());
    }

    Object reply(List<Row> rows) throws IOException {
        return wantsObjects() ? CacheReply.ofRows(sheet, rows) : replying().reply(rows);
    }

    /** Returns the message's own records, with the data of the rows set on them. */
    Object enriched(List<Row> rows) throws IOException {
        if (!isText) {
            return wantsObjects() ? objects().enriched(rows) : objects().enrichedAsJson(rows);
        }
        FormattedMessage request = message(body());
        if (wantsObjects()) {
            return JavaObjects.of(request.enrichedAsJson(rows));
        }
        return formatOfReply() == format ? request.enriched(rows) : request.enrichedAsJson(rows);
    }

    Object rejection(List<Fault> faults) throws IOException {
        return wantsObjects() ? CacheReply.ofFaults(sheet, faults) : replying().rejection(faults);
    }

    /** Returns the format of a text reply. Where the body was not read, as on {@code clear}, that is JSON. */
    Format formatOfReply() {
        Format asked = replyFormat();
        return answersInJson ? Format.JSON : asked != null ? asked : format != null ? format : Format.JSON;
    }

    /** Returns counts as a map or, to text, in JSON. */
    Object counts(Map<String, Long> counts) {
        answersInJson = true;
        return CacheOperation.counts(counts, wantsObjects());
    }

    /** Whether the reply is in another format than the content type or file name of the request would suggest. */
    boolean changesFormat() {
        if (wantsObjects()) {
            return false;
        }
        Format suggested = Format.named(contentType(), fileName());
        return wasUnpacked || formatOfReply() != format || (suggested != null && suggested != format);
    }

    private FormattedMessage replying() {
        FormattedMessage request = isText ? message(body != null ? body : NO_BODY) : null;
        return request != null && formatOfReply() == format
                ? request
                : formatOfReply().open(sheet, NO_BODY, options);
    }

    private @Nullable Format replyFormat() {
        Format asked = formatInHeader != null || endpoint == null ? formatInHeader : endpoint.replyFormat();
        // Records of any shape fit their own format and JSON, and no other.
        return endpoint != null && endpoint.port() == Port.ENRICH && asked != Format.JSON ? null : asked;
    }

    private ObjectMessage objects() {
        if (objects == null) {
            objects = mappers.javaObjects()
                    .open(sheet, requireNonNull(exchange.getMessage().getBody()), options);
        }
        return objects;
    }

    private Body body() throws IOException {
        if (body == null) {
            body = Bodies.of(exchange, sheet.name(), size -> bodyBytes = size, isLimited());
        }
        return body;
    }

    /** Whether the limits of a message apply. A new table has those of a source. */
    private boolean isLimited() {
        return endpoint == null || endpoint.port() != Port.REPLACE;
    }

    private FormattedMessage message(Body content) {
        if (message == null) {
            Format asked = endpointFormat();
            format = asked != null ? asked : Format.of(contentType(), fileName(), content);
            message = format.open(sheet, content, options);
        }
        return message;
    }

    private @Nullable Format endpointFormat() {
        return endpoint == null ? null : endpoint.format();
    }

    private @Nullable String contentType() {
        return header(Exchange.CONTENT_TYPE, String.class);
    }

    private @Nullable String fileName() {
        return header(Exchange.FILE_NAME, String.class);
    }

    private <T> @Nullable T header(String name, Class<T> type) {
        return exchange.getMessage().hasHeaders() ? exchange.getMessage().getHeader(name, type) : null;
    }
}
