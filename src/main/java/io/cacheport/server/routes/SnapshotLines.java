package io.cacheport.server.routes;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.TextNode;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Brings a snapshot's lines up to a sheet. A restore must name every computed field, but a line lacks those that the sheet has
 * gained since, and in an older snapshot also those that were empty.
 */
final class SnapshotLines {
    private final Sheet sheet;
    private final List<Field> computed;

    SnapshotLines(Sheet sheet) {
        this.sheet = sheet;
        this.computed =
                sheet.fields().stream().filter(field -> field.compute() != null).toList();
    }

    /** Returns the lines as restores: a line that names some computed fields now unsets the others. */
    String asRestores(String lines) {
        return computed.size() < 2 ? lines : lines.lines().map(this::asRestore).collect(Collectors.joining("\n"));
    }

    private String asRestore(String line) {
        List<Field> lacking = new ArrayList<>(computed);
        int inUnset = -1;
        try (JsonParser entry = Json.FACTORY.createParser(line)) {
            entry.nextToken();
            while (entry.nextToken() == JsonToken.FIELD_NAME) {
                String name = entry.currentName();
                lacking.remove(sheet.field(name));
                if (entry.nextToken() == JsonToken.START_ARRAY && name.equals("$unset")) {
                    inUnset = Math.toIntExact(entry.currentLocation().getCharOffset());
                }
                entry.skipChildren();
            }
        } catch (IOException e) {
            return line; // the cache rejects it, and says why
        }
        if (lacking.isEmpty() || (lacking.size() == computed.size() && inUnset < 0)) {
            return line;
        }
        String names = lacking.stream()
                .map(field -> TextNode.valueOf(field.name()).toString())
                .collect(Collectors.joining(","));
        return inUnset < 0
                ? line.substring(0, line.lastIndexOf('}')) + ",\"$unset\":[" + names + "]}"
                : line.substring(0, inUnset) + names + "," + line.substring(inUnset);
    }
}
