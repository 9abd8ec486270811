package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.value.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The sheet that a table was stored with, beside the one that it is started with. That may add and drop data fields, and change any setting but the number of shards.
 *
 * @param stored the sheet in the database
 * @param offered the server's sheet
 */
public record StoredSheet(Sheet stored, Sheet offered) {
    /**
     * Returns if the stored entries can be given the offered sheet.
     *
     * @throws SheetException with every difference that rules it out
     */
    public void check() {
        List<String> conflicts = new ArrayList<>();
        compare(conflicts, "the key", key(offered), key(stored));
        compare(conflicts, "shards", offered.shards(), stored.shards());
        for (Field field : stored.dataFields()) {
            Field same = offered.field(field.name());
            if (same != null) {
                compare(conflicts, "the type of " + Words.quote(field.name()), same.type(), field.type());
            }
        }
        for (Field dropped : dropped()) {
            offered.dataFields().stream()
                    .filter(added ->
                            stored.field(added.name()) == null && Words.isNearMiss(added.name(), dropped.name()))
                    .forEach(
                            added -> conflicts.add(
                                    offered.name() + ": " + Words.quote(added.name())
                                            + " looks like a slip for the stored field " + Words.quote(dropped.name())
                                            + ", whose values would be deleted; mend the name, or if that is meant, drop the one field and add the other in separate starts"));
        }
        if (!conflicts.isEmpty()) {
            throw new SheetException(conflicts);
        }
    }

    /** Returns the stored fields that the offered sheet lacks. */
    public List<Field> dropped() {
        return stored.dataFields().stream()
                .filter(field -> offered.field(field.name()) == null)
                .toList();
    }

    private void compare(List<String> conflicts, String what, Object ours, Object theirs) {
        if (!Words.fold(ours.toString()).equals(Words.fold(theirs.toString()))) {
            conflicts.add(offered.name() + ": " + what + " is " + ours + " here, but " + theirs
                    + " in the database, which is left as it is;"
                    + " change the sheet back, or give the cache a new name and put the old one's export into it");
        }
    }

    private static String key(Sheet sheet) {
        return sheet.keyFields().stream()
                .map(field -> {
                    JsonNode json = sheet.json().path("fields").get(field.position());
                    return field.name() + " (" + field.type() + (field.ignoresCase() ? ", ignoring case" : "")
                            + (json.has("truncate")
                                    ? ", by " + json.get("truncate").asText()
                                    : "") + ")";
                })
                .collect(Collectors.joining(" and "));
    }
}
