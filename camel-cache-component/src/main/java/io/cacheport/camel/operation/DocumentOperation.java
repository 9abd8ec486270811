package io.cacheport.camel.operation;

import com.fasterxml.jackson.core.JsonGenerator;
import io.cacheport.camel.Bodies;
import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.CacheReply;
import io.cacheport.camel.DocumentOption;
import io.cacheport.camel.Port;
import io.cacheport.camel.identity.RequestIds;
import io.cacheport.documents.Content;
import io.cacheport.documents.Document;
import io.cacheport.documents.Documents;
import io.cacheport.documents.LookupType;
import io.cacheport.engine.Counter;
import io.cacheport.engine.RunningDocuments;
import io.cacheport.format.Format;
import io.cacheport.format.common.TextCollector;
import io.cacheport.memory.Reservation;
import io.cacheport.shard.RequestId;
import io.cacheport.store.Answer;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.value.Json;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/** A message to a document cache. Whatever the document's format, what the cache itself says is JSON or Java objects. */
public final class DocumentOperation implements CacheOperation {
    private final RunningDocuments cache;
    private final EndpointOptions endpoint;
    private final ObjectMappers mappers;
    private final Exchange exchange;
    private final DocumentOptions options;
    private final boolean wantsJson;
    private final boolean wantsObjects;
    private @Nullable String contentType;
    private @Nullable String key;
    private boolean isRepeat;

    public DocumentOperation(
            RunningDocuments cache, EndpointOptions endpoint, ObjectMappers mappers, Exchange exchange) {
        this.mappers = mappers;
        this.cache = cache;
        this.endpoint = endpoint;
        this.exchange = exchange;
        this.options = new DocumentOptions(endpoint, exchange);
        Message request = exchange.getMessage();
        wantsJson = !endpoint.typedReply()
                && (endpoint.apiOnly()
                        || endpoint.replyFormat() != null
                        || request.getHeader(CacheConstants.REPLY_FORMAT) != null);
        wantsObjects = endpoint.typedReply() || (!wantsJson && !Bodies.isText(request.getBody()));
        contentType = wantsObjects ? null : Format.JSON.contentType();
    }

    @Override
    public @Nullable Object answer(Reservation reservation) throws IOException {
        try {
            if (endpoint.port() == Port.CLEAR) {
                return counts("cleared", RequestIds.send(exchange, cache, id -> cache.clear(id, options.forgetIds())));
            }
            key = options.key();
            return switch (endpoint.port()) {
                case SAVE -> save(key);
                case DELETE -> delete(key);
                default -> options.lookup() == LookupType.LIKE ? readLike(key, reservation) : read(key, reservation);
            };
        } catch (Rejection e) {
            throw new Rejection(e.faults().stream().map(this::placed).toList());
        }
    }

    private Fault placed(Fault fault) {
        String place = endpoint.cache() + (key == null ? "" : ", key " + Words.quote(key)) + ": ";
        return fault.reason().startsWith(place)
                ? fault
                : new Fault(fault.index(), fault.code(), fault.field(), place + fault.reason());
    }

    private Object save(String key) throws IOException {
        return RequestIds.sendDocument(exchange, cache, key, id -> save(key, id));
    }

    private Object save(String key, @Nullable RequestId id) throws IOException {
        int chunkSize = options.chunkSize();
        boolean readFromApi = options.readFromApi();
        String parseOnly = options.parseOnly();
        Content body = content(exchange.getMessage());
        Documents.Saved saved = cache.documents()
                .save(key, parseOnly == null ? body : body.part(parseOnly), chunkSize, readFromApi, id);
        isRepeat = saved == Documents.Saved.BEFORE;
        cache.countRepeats(isRepeat ? 1 : 0);
        String savedKey = isRepeat && id != null && id.isDelivery()
                ? cache.documents().keySavedBy(id).orElse(key)
                : key;
        cache.count(Counter.ADDS, saved == Documents.Saved.ADDED ? 1 : 0);
        cache.count(Counter.UPDATES, saved == Documents.Saved.UPDATED ? 1 : 0);
        return wantsObjects
                ? Map.of(DocumentOptions.SAVE_KEY, savedKey)
                : json(out -> {
                    out.writeStartObject();
                    out.writeStringField(DocumentOptions.SAVE_KEY, savedKey);
                    out.writeEndObject();
                });
    }

    private Content content(Message message) throws IOException {
        Object body = message.getBody();
        String type = message.getHeader(Exchange.CONTENT_TYPE, String.class);
        if (body == null) {
            throw Documents.noData();
        }
        if (Bodies.isCharacters(body)) {
            return Content.text(Bodies.text(message, body), type);
        }
        return Bodies.isText(body)
                ? Content.bytes(Bodies.bytes(message, body, Documents::checkSize)::open, type)
                : Content.objects(body, mappers.documentMapper(), type);
    }

    private Object delete(String key) {
        Answer<Long> deleted = cache.counted(RequestIds.sendDocument(
                exchange, cache, key, id -> cache.documents().delete(key, options.lookup(), id)));
        cache.count(Counter.DELETES, deleted.isRepeat() ? 0 : deleted.value());
        return counts("deleted", deleted);
    }

    private Object counts(String name, Answer<Long> count) {
        isRepeat = count.isRepeat();
        return CacheOperation.counts(Map.of(name, count.value()), wantsObjects);
    }

    private @Nullable Object read(String key, Reservation reservation) throws IOException {
        Document document = cache.documents().read(key, endpoint.apiOnly(), reservation);
        cache.count(document == null ? Counter.MISSES : Counter.HITS, 1);
        if (document != null && document.isObjects() && wantsJson) {
            return json(out -> document.writeJson(out, mappers.documentMapper()));
        }
        contentType = document == null ? null : document.contentType();
        return document == null ? null : document.data();
    }

    private Object readLike(String pattern, Reservation reservation) throws IOException {
        Map<String, Document> documents = cache.documents().readLike(pattern, endpoint.apiOnly(), reservation);
        cache.count(Counter.HITS, documents.size());
        cache.count(Counter.MISSES, documents.isEmpty() ? 1 : 0);
        if (wantsObjects) {
            Map<String, @Nullable Object> data = new LinkedHashMap<>();
            for (Map.Entry<String, Document> document : documents.entrySet()) {
                data.put(document.getKey(), document.getValue().data());
            }
            return data;
        }
        return json(out -> {
            out.writeStartObject();
            for (Map.Entry<String, Document> document : documents.entrySet()) {
                out.writeFieldName(document.getKey());
                document.getValue().writeJson(out, mappers.documentMapper());
            }
            out.writeEndObject();
        });
    }

    private interface Writing {
        void to(JsonGenerator out) throws IOException;
    }

    private static String json(Writing writing) throws IOException {
        TextCollector text = TextCollector.unlimited();
        try (JsonGenerator out = Json.FACTORY.createGenerator(text)) {
            writing.to(out);
        }
        return text.toString();
    }

    @Override
    public Object rejection(List<Fault> faults) {
        CacheReply reply = CacheReply.ofFaults(cache.sheet(), faults);
        return wantsObjects ? reply : reply.toString();
    }

    @Override
    public boolean isRepeat() {
        return isRepeat;
    }

    @Override
    public void describe(Message reply) {
        if (contentType == null) {
            reply.removeHeader(Exchange.CONTENT_TYPE);
        } else {
            reply.setHeader(Exchange.CONTENT_TYPE, contentType);
        }
    }

    @Override
    public void useUpHeaders(Message message) {
        if (endpoint.port() == Port.CLEAR) {
            message.removeHeader(CacheConstants.FORGET_IDS);
        } else {
            for (DocumentOption option : DocumentOption.values()) {
                message.removeHeader(option.header());
            }
        }
    }
}
