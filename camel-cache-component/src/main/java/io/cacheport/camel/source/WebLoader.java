package io.cacheport.camel.source;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.memory.Reservation;
import io.cacheport.sheet.RequestHeaders;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.UrlTemplate;
import io.cacheport.store.StoreException;
import io.cacheport.table.Entry;
import io.cacheport.value.Text;
import io.cacheport.value.ValueException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultExchange;

/** Asks a web service for one entry, with a GET. */
final class WebLoader {
    private static final int MOST_BYTES = 16 << 20;

    private final LoadContext loads;
    private final UrlTemplate template;
    private final Map<String, String> headers;
    private final Download.Bounds bounds;

    /**
     * Takes a URL whose placeholders have been resolved. It asks no server.
     *
     * @throws ValueException if the URL or a header is faulty
     */
    WebLoader(LoadContext loads, Sheet sheet, String url) {
        this.loads = loads;
        if (sheet.loading().batch() > 0) {
            throw ValueException.invalid("loader.batch " + UrlTemplate.TAKES_NO_BATCH);
        }
        try {
            template = new UrlTemplate(url, sheet.keyFields());
        } catch (ValueException e) {
            throw ValueException.invalid("its URI " + e.getMessage());
        }
        headers = RequestHeaders.LOADER.resolve(sheet, loads.camel()::resolvePropertyPlaceholders);
        Duration timeout = sheet.loading().timeout();
        bounds = new Download.Bounds(timeout, timeout, MOST_BYTES);
    }

    /** Throws unless the URL has a host and port that could be asked. */
    void checkAddress() throws IOException {
        Download.check(template.origin());
    }

    /** Returns the answer for a key as a message, whose body is empty if there is no such entry. */
    Exchange ask(Entry key, Reservation room) throws IOException {
        Exchange answer = new DefaultExchange(loads.camel());
        answer.getMessage().setBody("");
        String url = template.urlOf(field -> requireNonNullElse(key.text(field.position()), ""));
        if (url == null) {
            return answer;
        }
        try (Download download = new Download(url, headers, bounds, loads.clock())) {
            if (!room.growForBody(download.unpackedSize())) {
                throw StoreException.busy();
            }
            Body body = new Body.Bytes(download::open, Text.charset(download.contentType(), null));
            Format format = Format.of(download.contentType(), null, body);
            // The answer is one entry, and a JSON object that is cut off fails to parse.
            if (format != Format.JSON || body.firstMark() != '{') {
                download.checkWhole(body, format);
            }
            try (InputStream in = download.open()) {
                answer.getMessage().setBody(in.readAllBytes());
            }
            answer.getMessage().setHeader(Exchange.CONTENT_TYPE, download.contentType());
        } catch (Download.NoDocument e) {
            return answer;
        }
        return answer;
    }
}
