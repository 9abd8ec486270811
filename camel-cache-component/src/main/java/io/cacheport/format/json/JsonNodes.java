package io.cacheport.format.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.format.common.MessageRejections;
import io.cacheport.format.common.NodeReader;
import io.cacheport.format.common.PathTree;
import io.cacheport.sheet.FieldType;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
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
    public void forEachObject(boolean strict, Visitor<IOException> visitor, @Nullable PlainVisitor plain)
            throws IOException {
        if (parser.currentToken() == null) {
            forEachRoot(visitor, plain);
        } else {
            forEachItem(strict, visitor, plain, false);
        }
    }

    /** A list in a list is a row of cells, say, so its plain values are no records. */
    private void forEachItem(
            boolean strict, Visitor<IOException> visitor, @Nullable PlainVisitor plain, boolean isInList)
            throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.START_OBJECT) {
            visitor.visit();
        } else if (token == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                forEachItem(strict, visitor, isInList ? null : plain, true);
            }
        } else if (!isTaken(plain, isInList) && strict && token != JsonToken.VALUE_NULL) {
            throw noObject();
        }
    }

    private boolean isTaken(@Nullable PlainVisitor plain, boolean isInList) throws IOException {
        JsonToken token = parser.currentToken();
        return plain != null
                && token.isScalarValue()
                && plain.visit(
                        token == JsonToken.VALUE_NULL ? null : parser.getText(),
                        token == JsonToken.VALUE_STRING,
                        isInList);
    }

    private void forEachRoot(Visitor<IOException> visitor, @Nullable PlainVisitor plain) throws IOException {
        JsonToken first = parser.nextToken();
        if (first == null) {
            throw MessageRejections.empty(request, "an object, or an array of objects");
        }
        JsonToken end = first == JsonToken.START_ARRAY ? JsonToken.END_ARRAY : null;
        for (JsonToken token = end == null ? first : parser.nextToken(); token != end; token = parser.nextToken()) {
            if (token == JsonToken.START_OBJECT) {
                visitor.visit();
            } else if (end == null || !isTaken(plain, true)) {
                throw noObject();
            }
        }
        if (end != null && parser.nextToken() != null) {
            throw malformed("the message goes on after its array");
        }
    }

    private Rejection noObject() throws IOException {
        boolean mayBeMeant = request.intent() != Intent.ENRICH
                && parser.currentToken().isScalarValue()
                && parser.getParsingContext().inObject();
        Rejection rejection = malformed("an entry must be an object, but there is " + Words.quote(parser.getText())
                + (mayBeMeant ? "; to take plain values, give a field \"from\": \".\", and its name \"$name\"" : ""));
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
    public void collect(String name, PathTree paths, Consumer<PathTree.Found> sink) throws IOException {
        // A json field takes a list whole, unless its path picks an item.
        JsonNodes rest = giveJson(paths, false, sink);
        rest.collectItems(name, paths, sink);
        release(rest);
    }

    private void collectItems(String name, PathTree paths, Consumer<PathTree.Found> sink) throws IOException {
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                collectItems(name, paths, sink);
            }
            return;
        }
        PathTree.Item item = paths.item(name, sink);
        JsonNodes rest = giveJson(paths, true, item);
        rest.collectPlain(paths, item);
        release(rest);
        item.end();
    }

    /** Gives the value to the {@code json} fields that take it, and returns a reader that is still at its start. */
    private JsonNodes giveJson(PathTree paths, boolean isItem, Consumer<PathTree.Found> sink) throws IOException {
        List<PathTree.Leaf> leaves = !paths.hasLeaf(FieldType.JSON)
                ? List.of()
                : paths.leaves().stream()
                        .filter(leaf -> leaf.is(FieldType.JSON) && paths.picksItemsFor(leaf) == isItem)
                        .toList();
        if (leaves.isEmpty()) {
            return this;
        }
        JsonToken token = parser.currentToken();
        String json = token == JsonToken.VALUE_NULL ? null : Json.text(parser);
        leaves.forEach(leaf -> sink.accept(new PathTree.Found(leaf, json, null)));
        if (json == null || !token.isStructStart()) {
            return this;
        }
        JsonParser again = JsonMessage.factory(json.length()).createParser(json);
        again.nextToken();
        return new JsonNodes(again, request);
    }

    private void release(JsonNodes reader) throws IOException {
        if (!reader.equals(this)) {
            reader.parser.close();
        }
    }

    /** Collects from a value that is not a list, for all but the {@code json} fields that end here. */
    private void collectPlain(PathTree paths, Consumer<PathTree.Found> sink) throws IOException {
        JsonToken token = parser.currentToken();
        boolean isObject = token == JsonToken.START_OBJECT;
        for (PathTree.Leaf leaf : paths.leaves()) {
            if (!leaf.is(FieldType.JSON)) {
                sink.accept(new PathTree.Found(
                        leaf,
                        isObject || token == JsonToken.VALUE_NULL ? null : parser.getText(),
                        isObject ? "is an object" : null));
            }
        }
        if (isObject) {
            forEachMember(name -> {
                PathTree deeper = paths.child(name);
                if (deeper == null) {
                    request.passOver(name);
                    skip();
                } else {
                    collect(name, deeper, sink);
                }
            });
        }
    }
}
