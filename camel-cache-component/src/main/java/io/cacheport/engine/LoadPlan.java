package io.cacheport.engine;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.PartialKeys;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a message that writes needs from a loader before it is applied: each key whose entry a step needs, unless an
 * earlier step has deleted or overwritten that entry. A step that builds on an entry carries a copy of it, as an
 * earlier step of the same message may evict the entry.
 */
final class LoadPlan {
    private final Sheet sheet;
    private final Key key;
    private final Request request;

    /** The identity of each step's key, or null for a partial key. */
    private final List<@Nullable String> identities;

    private final Map<String, Step> lookups = new LinkedHashMap<>();
    private final Set<String> lookedUpFirst = new HashSet<>();

    /** The keys whose entries from before the message no longer count. */
    private final Set<String> superseded = new HashSet<>();

    /** The keys for which some step needs the result of the steps before it. */
    private final Set<String> followed = new HashSet<>();

    /** The indexes of the steps that build on an entry from before the message. */
    private final BitSet builders = new BitSet();

    private final PartialKeys deletedMatches;

    LoadPlan(Sheet sheet, Key key, Request request) {
        this.sheet = sheet;
        this.key = key;
        this.request = request;

        this.deletedMatches = new PartialKeys(key);
        this.identities = new ArrayList<>(request.steps().size());
        for (Step step : request.steps()) {
            String identity = key.isIn(step.entry()) ? key.identity(step.entry()) : null;
            if (identity == null) {
                if (step.writes()) {
                    deletedMatches.add(step.entry());
                }
            } else if (step.writes()) {
                planChange(step, identity);
            } else if (step instanceof Step.Find
                    && !superseded.contains(identity)
                    && lookups.putIfAbsent(identity, step) == null) {
                lookedUpFirst.add(identity);
            }
            identities.add(identity);
        }
    }

    /**
     * Returns a request's lookups of full keys if all its changes are writes that need no entry, or else null. If those
     * lookups all hit, the request needs nothing, and no plan has to follow its keys.
     */
    static @Nullable List<Step> lookupsAmongOverwrites(Sheet sheet, Key key, Request request) {
        if (judgesWrites(sheet)) {
            return null;
        }
        List<Step> steps = request.steps();
        List<Step> lookups = new ArrayList<>(steps.size());
        int fields = sheet.fields().size();
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            if (step instanceof Step.Write write) {
                // Most writes are whole and have no condition, which is quicker to see.
                boolean isPlain =
                        write.options().condition() == null && write.entry().hasAll(fields);
                if (!isPlain && needsEntry(sheet, write)) {
                    return null;
                }
            } else if (step instanceof Step.Find find && key.isIn(find.entry())) {
                lookups.add(find);
            } else if (step.writes()) {
                return null;
            }
        }
        return lookups;
    }

    private void planChange(Step step, String identity) {
        boolean needsEntry = needsEntry(sheet, step);
        boolean builds = needsEntry && !superseded.contains(identity);
        if (builds) {
            lookups.putIfAbsent(identity, new Step.Find(step.index(), key.of(step.entry()), List.of()));
            builders.set(identities.size(), !deletedMatches.anyMatches(step.entry()));
        }
        if (!(builds && step instanceof Step.Write)) {
            superseded.add(identity);
        }
        if (needsEntry && sheet.threshold() != null) {
            followed.add(identity);
        }
    }

    private static boolean judgesWrites(Sheet sheet) {
        return sheet.versioning() != null || !sheet.checks().isEmpty();
    }

    private static boolean needsEntry(Sheet sheet, Step change) {
        boolean keepsOrComputes =
                sheet.update() == Sheet.Update.MERGE || !sheet.formulas().isEmpty();
        return change.hasCondition()
                || (change instanceof Step.Write write
                        && (judgesWrites(sheet) || (keepsOrComputes && leavesFieldsOut(sheet, write))));
    }

    private static boolean leavesFieldsOut(Sheet sheet, Step.Write write) {
        if (write.entry().hasAll(sheet.fields().size())) {
            return false;
        }
        for (Field field : sheet.dataFields()) {
            if (!write.entry().has(field.position()) && !write.unset().contains(field.position())) {
                return true;
            }
        }
        return false;
    }

    /** Returns a lookup of each key that is needed. */
    List<Step> lookups() {
        return List.copyOf(lookups.values());
    }

    /** Whether a key is first needed by one of the message's own lookups. */
    boolean isLookedUpFirst(String identity) {
        return lookedUpFirst.contains(identity);
    }

    /** Whether any step builds on what the lookups find. */
    boolean buildsOnEntries() {
        return !builders.isEmpty();
    }

    /** Returns the request to apply, given what was found or loaded for each key. */
    Request over(Map<String, KeyLoads.Loaded> entries) {
        List<Step> steps = new ArrayList<>(request.steps());
        for (int place = 0; place < steps.size(); place++) {
            String identity = identities.get(place);
            KeyLoads.Loaded stored = builders.get(place) ? entries.get(identity) : null;
            if (stored != null) {
                stored.checkFresh();
            }
            Entry base = stored == null ? null : stored.entry();
            if (steps.get(place) instanceof Step.Write write && (base != null || followed.contains(identity))) {
                steps.set(place, new Step.WriteOver(write, base));
            } else if (steps.get(place) instanceof Step.Delete delete && identity != null) {
                // Without a threshold, an entry that has gone since it was found was deleted or has expired.
                steps.set(place, new Step.DeleteThrough(delete, followed.contains(identity) ? base : null));
            }
        }
        return request.with(steps, request.replyRoom());
    }
}
