package io.cacheport.table.request;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldNames.Fit;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.value.NodePath;
import io.cacheport.value.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names that one entry gives, or one header: which field each stands for, and what is wrong with the others. */
final class GivenNames {
    private static final int MOST_NAMES_REMEMBERED = 1000;

    private final Sheet sheet;
    private final FieldNames names;
    private final FaultList faults;
    private final MessageNames message;
    private final boolean takesOthers;
    private final boolean seeksSlips;
    private final @Nullable Fit[] fits;

    /** The names that may be typos. That is decided once the entry has shown which fields it lacks. */
    private List<String> suspects = List.of();

    private @Nullable Map<String, List<Field>> nearFields;
    private boolean hasOthers;

    GivenNames(Sheet sheet, FieldNames names, Intent intent, FaultList faults, MessageNames message) {
        this.sheet = sheet;
        this.names = names;
        this.faults = faults;
        this.message = message;
        this.takesOthers = intent.takesOtherFields() || sheet.input().ignoresOtherFields();
        this.seeksSlips = intent != Intent.ENRICH
                && intent != Intent.KEY
                && !sheet.input().ignoresOtherFields();
        this.fits = new Fit[sheet.fields().size()];
    }

    boolean takesOthers() {
        return takesOthers;
    }

    /** Whether the message has had a name that matches no field. */
    boolean hasOthers() {
        return hasOthers;
    }

    boolean has(Field field) {
        return fits[field.position()] != null;
    }

    /** Returns the field that a name stands for, or null after dealing with a name that stands for none. */
    FieldNames.@Nullable Match match(String name) {
        FieldNames.Match match = names.match(name);
        match = match == null && name.startsWith("@") ? names.match(name.substring(1)) : match;
        if (match == null) {
            hasOthers = true;
            message.otherMember(name);
            if (!takesOthers || (seeksSlips && nearControl(name) != null)) {
                unknown(name, sheet.fields());
            } else if (seeksSlips && !near(name).isEmpty()) {
                suspects = suspects.isEmpty() ? new ArrayList<>() : suspects;
                suspects.add(name);
            }
        }
        return match;
    }

    /** Returns whether a name is the best so far for its field. Two that are as good as each other are a fault. */
    boolean claim(Field field, Fit fit) {
        Fit earlier = fits[field.position()];
        if (earlier != null && (earlier == fit || (!takesOthers && earlier.isFrom() == fit.isFrom()))) {
            twice(field.name());
            return false;
        }
        if (earlier != null && earlier.compareTo(fit) > 0) {
            return false;
        }
        fits[field.position()] = fit;
        message.named(field);
        return true;
    }

    /** Notes that a field's value comes from outside the entry, so that the entry is not faulted for lacking it. */
    void supplied(Field field) {
        if (!has(field)) {
            claim(field, Fit.NAME);
        }
    }

    void twice(String name) {
        faults.add(Code.INVALID_VALUE, name, Words.quote(name) + " is given twice; keep one");
    }

    private List<Field> near(String name) {
        if (nearFields == null || nearFields.size() == MOST_NAMES_REMEMBERED) {
            nearFields = new HashMap<>();
        }
        return nearFields.computeIfAbsent(
                name,
                typed -> sheet.fields().stream()
                        .filter(field -> isNear(typed, field))
                        .toList());
    }

    private static boolean isNear(String name, Field field) {
        NodePath from = field.from();
        return Words.isNearMiss(name, field.name()) || (from != null && Words.isNearMiss(name, from.toString()));
    }

    private static @Nullable Control nearControl(String name) {
        return !name.startsWith("$")
                ? null
                : Stream.of(Control.values())
                        .filter(control -> Words.isNearMiss(name, control.toString()) && name.length() > "$id".length())
                        .findFirst()
                        .orElse(null);
    }

    /** Notes that there is no such field, and suggests the candidate that was perhaps meant. */
    void unknown(String name, List<Field> candidates) {
        Control control = nearControl(name);
        String meant = control != null
                ? control.toString()
                : near(name).stream()
                        .filter(candidates::contains)
                        .map(Field::name)
                        .findFirst()
                        .orElse(null);
        String mend = meant == null
                ? "the put port passes over other fields, and so does every port with \"input.otherFields\": \"ignore\" in the sheet"
                : "did you mean " + Words.quote(meant) + "?"
                        + (takesOthers && control == null
                                ? " If so, rename it or name it in that field's \"from\"; if not, set \"input.otherFields\" to \"ignore\""
                                : "");
        // The name is the sender's text, of any length and with any characters, so the fault shows only its quoted
        // form.
        String quoted = Words.quote(name);
        faults.add(
                Code.UNKNOWN_FIELD,
                quoted.substring(1, quoted.length() - 1),
                "there is no field " + quoted + "; " + mend);
    }

    /** Notes the names that look like typos of a field that the entry lacks. */
    void checkSlips() {
        for (int i = 0; i < suspects.size(); i++) {
            String name = suspects.get(i);
            List<Field> lacking = near(name).stream()
                    .filter(field -> !has(field) && field.compute() == null)
                    .toList();
            if (!lacking.isEmpty()) {
                unknown(name, lacking);
            }
        }
    }

    void clear() {
        Arrays.fill(fits, null);
        suspects = List.of();
    }
}
