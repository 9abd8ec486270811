package io.cacheport.format.common;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Json;
import java.io.PrintWriter;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Writes enriched records of XML or CSV as a JSON array. Their own values are strings; cached ones have their types. */
public final class EnrichedJsonWriter {
    private final Sheet sheet;
    private final EnrichmentData enrichment;
    private final EnrichedFields fields;
    private final @Nullable String into;
    private final TextCollector text;
    private final PrintWriter out;
    private FoundData data;
    private List<FoundData> matches = List.of();
    private StringJoiner members = new StringJoiner(",", "{", "}");

    /** Makes a writer. The data goes into the member {@code into}, or with null into the record itself. */
    public EnrichedJsonWriter(Sheet sheet, EnrichmentData enrichment, @Nullable String into) {
        this.sheet = sheet;
        this.into = into;
        this.text = TextCollector.limited(sheet);
        this.out = new PrintWriter(text).append('[');
        this.enrichment = enrichment;
        this.fields = enrichment.fields();
        this.data = nextRecord();
    }

    /** Returns the field whose value will take the place of a member of the record under way, if any will. */
    public @Nullable Field replacing(String name) {
        Field field = into == null ? fields.named(name) : null;
        return data.take(field) == null ? null : field;
    }

    /** Whether the list of a record's matches will take the place of its members of this name. */
    public boolean isList(String name) {
        return fields.isList() && name.equals(into);
    }

    public void member(String name, String value) {
        Field field = into == null ? fields.named(name) : null;
        String stored = data.take(field);
        if (field != null && stored != null) {
            members.add(Json.quote(name) + ":" + field.type().toJson(stored));
        } else if (isList(name) || (name.equals(into) && !data.isUsedUp())) {
            if (!value.isBlank()) {
                throw isList(name) ? EnrichmentData.noPlaceForList(sheet, name) : EnrichmentData.noPlaceIn(sheet, name);
            }
        } else if (!value.isEmpty()) {
            members.add(Json.quote(name) + ":" + Json.quote(value));
        }
    }

    public void endRecord() {
        if (into != null && fields.isList()) {
            StringJoiner list = new StringJoiner(",", Json.quote(into) + ":[", "]");
            matches.forEach(match -> list.add("{" + rest(match) + "}"));
            members.add(list.toString());
        } else if (!data.isUsedUp()) {
            members.add(into == null ? rest(data) : Json.quote(into) + ":{" + rest(data) + "}");
        }
        out.append(enrichment.index() == 0 ? "" : ",").append(members.toString());
        members = new StringJoiner(",", "{", "}");
        data = nextRecord();
    }

    private FoundData nextRecord() {
        if (!fields.isList()) {
            return enrichment.next();
        }
        matches = enrichment.nextMatches();
        return enrichment.none();
    }

    private String rest(FoundData found) {
        StringJoiner lacking = new StringJoiner(",");
        found.takeRest((field, stored) -> lacking.add(
                Json.quote(fields.nameOf(field)) + ":" + field.type().toJson(stored)));
        return lacking.toString();
    }

    public String finish() {
        out.append(']');
        return text.toString();
    }
}
