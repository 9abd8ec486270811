package io.cacheport.format;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Json;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** Writes enriched records of XML or CSV as a JSON array. Their own values are strings; cached ones have their types. */
public final class EnrichedJsonWriter {
    private final Sheet sheet;
    private final EnrichmentData enrichment;
    private final TextCollector text;
    private final PrintWriter out;
    private Map<Field, String> data;
    private Map<Field, String> lacking;
    private StringJoiner members = new StringJoiner(",", "{", "}");

    public EnrichedJsonWriter(Sheet sheet, EnrichmentData enrichment) {
        this.sheet = sheet;
        this.text = TextCollector.limited(sheet);
        this.out = new PrintWriter(text).append('[');
        this.enrichment = enrichment;
        this.data = enrichment.next();
        this.lacking = new LinkedHashMap<>(data);
    }

    public void member(String name, String value) {
        Field field = sheet.field(name);
        String stored = data.get(field);
        if (field != null && stored != null) {
            members.add(Json.quote(name) + ":" + field.type().toJson(stored));
            lacking.remove(field);
        } else if (!value.isEmpty()) {
            members.add(Json.quote(name) + ":" + Json.quote(value));
        }
    }

    public void endRecord() {
        new LinkedHashMap<>(lacking).keySet().forEach(field -> member(field.name(), ""));
        out.append(enrichment.index() == 0 ? "" : ",").append(members.toString());
        members = new StringJoiner(",", "{", "}");
        data = enrichment.next();
        lacking = new LinkedHashMap<>(data);
    }

    public String finish() {
        out.append(']');
        return text.toString();
    }
}
