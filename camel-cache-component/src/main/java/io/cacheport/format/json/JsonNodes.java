package io.cacheport.format.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.NodeReader;
import io.cacheport.format.common.PathTree;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** JSON as a tree. A document is one object, an array of them, or one after another. */
final class JsonNodes implements NodeReader<IOException> {
    private final JsonParser parser;
    private final RequestBuilder request;

    JsonNodes(JsonParser parser, RequestBuilder request) {
        this.parser = parser;
        this.request = request;
    }

    @Override
    public void forEachObject(boolean strict, Visitor<IOException> visitor) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == null) {
            forEachRoot(visitor);
        } else if (token == JsonToken.START_OBJECT) {
            visitor.visit();
        } else if (token == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                forEachObject(strict, visitor);
            }
        } else if (strict && token != JsonToken.VALUE_NULL) {
            throw noObject();
        }
    }

    private void forEachRoot(Visitor<IOException> visitor) throws IOException {
        JsonToken first = parser.nextToken();
        if (first == null) {
            throw MessageRejections.empty(request, "an object, or an array of objects");
        }
        JsonToken end = first == JsonToken.START_ARRAY ? JsonToken.END_ARRAY : null;
        for (JsonToken token = end == null ? first : parser.nextToken(); token != end; token = parser.nextToken()) {
            if (token != JsonToken.START_OBJECT) {
                throw noObject();
            }
            visitor.visit();
        }
        if (end != null && parser.nextToken() != null) {
            throw malformed("the message goes on after its array");
        }
    }

    private Rejection noObject() throws IOException {
        Rejection rejection = malformed("an entry must be an object, but there is " + Words.quote(parser.getText()));
        parser.skipChildren(); // so that nesting past the limit is reported first
        return rejection;
    }

    private Rejection malformed(String what) {
        JsonLocation at = parser.currentTokenLocation();
        return MessageRejections.malformed(request, at.getLineNr(), at.getColumnNr(), what);
    }

    @Override
    public void forEachMember(MemberVisitor<IOException> visitor) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            visitor.visit(name);
        }
    }

    @Override
    public void skip() throws IOException {
        parser.skipChildren();
    }

    @Override
    public void collect(PathTree paths, Consumer<PathTree.Found> sink) throws IOException {
        JsonToken token = parser.currentToken();
        if (token.isStructStart() && paths.hasLeaf(FieldType.JSON)) {
            String whole = Json.text(parser);
            give(paths, leaf -> leaf.field().type() == FieldType.JSON, whole, null, sink);
            try (JsonParser again = JsonMessage.factory(whole.length()).createParser(whole)) {
                again.nextToken();
                new JsonNodes(again, request).collectPlain(paths, sink);
            }
        } else {
            String json = token == JsonToken.VALUE_NULL || !paths.hasLeaf(FieldType.JSON) ? null : Json.text(parser);
            give(paths, leaf -> leaf.field().type() == FieldType.JSON, json, null, sink);
            collectPlain(paths, sink);
        }
    }

    /** Collects for all but the {@code json} fields that end here, which take a list whole. */
    private void collectPlain(PathTree paths, Consumer<PathTree.Found> sink) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                collectPlain(paths, sink);
            }
            return;
        }
        boolean isObject = token == JsonToken.START_OBJECT;
        give(
                paths,
                leaf -> leaf.field().type() != FieldType.JSON,
                isObject || token == JsonToken.VALUE_NULL ? null : parser.getText(),
                isObject ? "is an object" : null,
                sink);
        if (isObject) {
            forEachMember(name -> {
                PathTree deeper = paths.child(name);
                if (deeper == null) {
                    request.passOver(name);
                    skip();
                } else {
                    collect(deeper, sink);
                }
            });
        }
    }

    private static void give(
            PathTree paths,
            Predicate<FieldNames.Match> which,
            @Nullable String text,
            @Nullable String shape,
            Consumer<PathTree.Found> sink) {
        for (FieldNames.Match leaf : paths.leaves()) {
            if (which.test(leaf)) {
                sink.accept(new PathTree.Found(leaf, text, shape));
            }
        }
    }
}
