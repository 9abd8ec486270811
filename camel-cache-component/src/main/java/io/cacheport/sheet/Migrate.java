package io.cacheport.sheet;

import com.fasterxml.jackson.databind.JsonNode;
import io.cacheport.value.Words;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The instructions under a sheet's {@code migrate}. The names of fields are folded.
 *
 * @param rename the new name of each stored field that has one
 * @param drop the stored fields whose values may go
 * @param evict whether the threshold and the expiry may remove stored entries
 */
record Migrate(Map<String, String> rename, Set<String> drop, boolean evict) {

    static Migrate of(Sheet sheet) {
        JsonNode json = sheet.json().path("migrate");
        return new Migrate(
                json.path("rename")
                        .propertyStream()
                        .collect(Collectors.toMap(
                                pair -> Words.fold(pair.getKey()),
                                pair -> Words.fold(pair.getValue().asText()))),
                json.path("drop")
                        .valueStream()
                        .map(name -> Words.fold(name.asText()))
                        .collect(Collectors.toSet()),
                json.path("evict").asBoolean());
    }

    /** Returns the instructions that are not among those that have been applied. */
    Migrate without(Migrate applied) {
        return new Migrate(
                rename.entrySet().stream()
                        .filter(pair -> !applied.rename.entrySet().contains(pair))
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
                drop.stream().filter(name -> !applied.drop.contains(name)).collect(Collectors.toSet()),
                evict && !applied.evict);
    }
}
