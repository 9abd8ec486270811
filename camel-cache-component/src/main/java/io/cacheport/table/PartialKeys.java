package io.cacheport.table;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A set of partial keys, which tells whether any of them matches a full key. */
public final class PartialKeys {
    private record Part(Key fields, Set<String> identities) {}

    private final Key key;
    private final Map<Integer, Part> bySubset = new HashMap<>();

    /** Makes an empty set for the parts of a table's whole key. */
    public PartialKeys(Key key) {
        this.key = key;
    }

    /** Adds the key fields that an entry has. With none, it matches every key. */
    public void add(Entry partial) {
        Part part =
                bySubset.computeIfAbsent(key.subsetIn(partial), subset -> new Part(key.part(subset), new HashSet<>()));
        part.identities.add(part.fields.identity(partial));
    }

    /** Whether any partial key matches an entry that has the whole key. */
    public boolean anyMatches(Entry entry) {
        for (Part part : bySubset.values()) {
            if (part.identities.contains(part.fields.identity(entry))) {
                return true;
            }
        }
        return false;
    }
}
