package io.cacheport.format;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** Writes enriched records of XML or CSV as a JSON array. Their own values are strings; cached ones have their types. */
final class TextRecords {
    private final Sheet sheet;
    private final Hits hits;
    private final Pieces text;
    private final PrintWriter out;
    private Map<Field, String> data;
    private Map<Field, String> lacking;
    private StringJoiner members = new StringJoiner(",", "{", "}");

    TextRecords(Sheet sheet, Hits hits) {
        this.sheet = sheet;
        this.text = new Pieces(sheet);
        this.out = new PrintWriter(text).append('[');
        this.hits = hits;
        this.data = hits.next();
        this.lacking = new LinkedHashMap<>(data);
    }

    void member(String name, String value) {
        Field field = sheet.field(name);
        String stored = data.get(field);
        if (field != null && stored != null) {
            members.add(JsonSplice.quoted(name) + ":" + JsonSplice.value(field, stored));
            lacking.remove(field);
        } else if (!value.isEmpty()) {
            members.add(JsonSplice.quoted(name) + ":" + JsonSplice.quoted(value));
        }
    }

    void endRecord() {
        new LinkedHashMap<>(lacking).keySet().forEach(field -> member(field.name(), ""));
        out.append(hits.index() == 0 ? "" : ",").append(members.toString());
        members = new StringJoiner(",", "{", "}");
        data = hits.next();
        lacking = new LinkedHashMap<>(data);
    }

    String finish() {
        out.append(']');
        return text.toString();
    }
}
