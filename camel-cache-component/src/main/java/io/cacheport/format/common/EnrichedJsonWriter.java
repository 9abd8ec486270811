package io.cacheport.format.common;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Json;
import java.io.PrintWriter;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Writes enriched records of XML or CSV as a JSON array. Their own values are strings; cached ones have their types. */
public final class EnrichedJsonWriter {
    private final Sheet sheet;
    private final EnrichmentData enrichment;
    private final @Nullable String into;
    private final TextCollector text;
    private final PrintWriter out;
    private FoundData data;
    private StringJoiner members = new StringJoiner(",", "{", "}");

    /** Makes a writer. The data goes into the member {@code into}, or with null into the record itself. */
    public EnrichedJsonWriter(Sheet sheet, EnrichmentData enrichment, @Nullable String into) {
        this.sheet = sheet;
        this.into = into;
        this.text = TextCollector.limited(sheet);
        this.out = new PrintWriter(text).append('[');
        this.enrichment = enrichment;
        this.data = enrichment.next();
    }

    /** Returns the field whose value will take the place of a member of the record under way, if any will. */
    public @Nullable Field replacing(String name) {
        Field field = into == null ? sheet.field(name) : null;
        return data.take(field) == null ? null : field;
    }

    public void member(String name, String value) {
        Field field = into == null ? sheet.field(name) : null;
        String stored = data.take(field);
        if (field != null && stored != null) {
            members.add(Json.quote(name) + ":" + field.type().toJson(stored));
        } else if (name.equals(into) && !data.isUsedUp()) {
            if (!value.isBlank()) {
                throw EnrichmentData.noPlaceIn(sheet, name);
            }
        } else if (!value.isEmpty()) {
            members.add(Json.quote(name) + ":" + Json.quote(value));
        }
    }

    public void endRecord() {
        if (!data.isUsedUp()) {
            StringJoiner lacking =
                    into == null ? new StringJoiner(",") : new StringJoiner(",", Json.quote(into) + ":{", "}");
            data.takeRest((field, stored) ->
                    lacking.add(Json.quote(field.name()) + ":" + field.type().toJson(stored)));
            members.add(lacking.toString());
        }
        out.append(enrichment.index() == 0 ? "" : ",").append(members.toString());
        members = new StringJoiner(",", "{", "}");
        data = enrichment.next();
    }

    public String finish() {
        out.append(']');
        return text.toString();
    }
}
