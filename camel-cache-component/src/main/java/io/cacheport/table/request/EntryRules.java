package io.cacheport.table.request;

import io.cacheport.formula.Formula;
import io.cacheport.formula.Operand;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Versioning;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import io.cacheport.value.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules that turn what one entry gives into what happens. It holds the entry under way. */
final class EntryRules {
    private final Sheet sheet;
    private final Intent intent;
    private final FaultList faults;
    private final GivenNames names;

    final EntryDraft values;
    /** The controls that the entry gives, except flags that are false. */
    final Set<Control> controls = EnumSet.noneOf(Control.class);

    /** The date keys that the entry gives as timestamps, with their text. Only a lookup may do that. */
    Map<Field, String> timestamps = Map.of();

    List<Integer> unset = List.of();
    Entry where = Entry.EMPTY;
    WriteOptions options = WriteOptions.NONE;

    /** How many key fields and indexed fields a record to enrich is looked up by, or 0 if that is by the whole key. */
    int searchedBy;

    EntryRules(Sheet sheet, Intent intent, FaultList faults, GivenNames names) {
        this.sheet = sheet;
        this.intent = intent;
        this.faults = faults;
        this.names = names;
        this.values = new EntryDraft(sheet.fields());
    }

    void clear() {
        values.clear();
        timestamps = Map.of();
        controls.clear();
        unset = List.of();
        where = Entry.EMPTY;
        options = WriteOptions.NONE;
    }

    void unset(Field field) {
        if (!unset.contains(field.position())) {
            unset = unset.isEmpty() ? new ArrayList<>() : unset;
            unset.add(field.position());
        }
    }

    /** Whether the entry asks for every match, so that a key which it leaves out is left out on purpose. */
    boolean searches() {
        return controls.contains(Control.ALL) || controls.contains(Control.MATCH) || controls.contains(Control.WHERE);
    }

    /** Returns the entry's step, or null if it is passed over. It may have noted a fault. */
    @Nullable
    Step step() {
        boolean fullKey = values.keys() == sheet.keyFields().size();
        // In a table with no data fields, $unset is an export's only way to say that a key is to be stored, not looked
        // up.
        boolean data = values.data() > 0
                || !unset.isEmpty()
                || (sheet.dataFields().isEmpty() && controls.contains(Control.UNSET));
        return switch (intent) {
            case ENRICH -> searchedBy > 0 ? search() : fullKey || starsCompleteKey() ? find(List.of()) : null;
            // An answer with only unknown members may be a wrapper or an error, and must not be taken for a miss.
            case LOAD ->
                values.keys() == 0
                                && !data
                                && names.hasOthers()
                                && sheet.fields().stream().noneMatch(names::has)
                        ? lackingFields()
                        : allowing(Control.UNSET, Control.TTL).write();
            case REPLACE -> fullKey ? allowing(Control.UNSET, Control.TTL).write() : lackingKey();
            case PUT ->
                !fullKey
                        ? lackingKey()
                        : controls.contains(Control.DELETE)
                                ? allowing(Control.DELETE, Control.IF).delete(List.of())
                                : put();
            case KEY -> find(List.of());
            case INPUT, LOOKUP, DELETE -> byWhatIsGiven(fullKey, data);
        };
    }

    /** Puts a star in each wildcard field that has no value, as only a star fits none, and returns whether the key is then whole. */
    private boolean starsCompleteKey() {
        Matching matching = sheet.lookups().matching();
        for (Field field : matching == null ? List.<Field>of() : matching.wildcards()) {
            if (!values.has(field.position())) {
                values.offer(field, Matching.ANY);
            }
        }
        return values.keys() == sheet.keyFields().size();
    }

    /** A record that lacks one of the fields is passed over, as a search by the others would find too much. */
    private @Nullable Step search() {
        if (values.keys() + values.data() < searchedBy) {
            return null;
        }
        return values.data() > 0 ? new Step.Where(faults.index, values.entry(), false) : find(List.of());
    }

    private Step byWhatIsGiven(boolean fullKey, boolean data) {
        if (controls.contains(Control.ALL) && (values.keys() > 0 || data || controls.contains(Control.WHERE))) {
            faults.add(Code.INVALID_VALUE, "$all", "\"$all\" matches every entry, so it must be alone in its entry");
        }
        if (fullKey && data && intent == Intent.INPUT) {
            checkComputedFields();
            return allowing(Control.MATCH, Control.UNSET, Control.IF, Control.TTL)
                    .write();
        }
        if (!controls.isEmpty()) {
            allowing(
                    Control.ALL,
                    Control.MATCH,
                    Control.UNSET,
                    !fullKey ? Control.WHERE : intent == Intent.DELETE ? Control.IF : Control.MATCH);
        }
        if (controls.contains(Control.WHERE)) {
            return where(data);
        }
        if (!fullKey && !controls.contains(Control.ALL)) {
            if (values.keys() == 0) {
                lackingKey();
            } else if (intent == Intent.DELETE && !controls.contains(Control.MATCH)) {
                missingKey(", or \"$match\": true to delete every match");
            }
        }
        List<String> ignored = data && !fullKey ? ignored() : List.of();
        return intent == Intent.DELETE ? delete(ignored) : find(ignored);
    }

    /** Notes a fault for each control that the entry gives and that is not allowed here. */
    private EntryRules allowing(Control... allowed) {
        if (!controls.isEmpty()) {
            refuseAllBut(allowed);
        }
        return this;
    }

    private void refuseAllBut(Control[] allowed) {
        for (Control control : controls) {
            if (!Arrays.asList(allowed).contains(control)) {
                faults.add(
                        Code.INVALID_VALUE,
                        control.toString(),
                        Words.quote(control.toString()) + " is for "
                                + switch (control) {
                                    case ALL, MATCH -> "the input, lookup and delete ports";
                                    case UNSET -> "a write";
                                    case DELETE -> "the put port";
                                    case WHERE -> "a lookup or delete without the full key";
                                    case IF -> "a write or a delete with the full key, on input, put or delete";
                                    case TTL -> "a write, which on input must give data";
                                }
                                + "; take it out");
            }
        }
    }

    /** Another system's row must not reset a total by chance, but one with an {@code $if} knows what it overwrites. */
    private Step put() {
        if (controls.contains(Control.IF)) {
            checkComputedFields();
            return allowing(Control.UNSET, Control.IF, Control.TTL).write();
        }
        for (Formula formula : sheet.formulas()) {
            if (isNamed(formula)) {
                faults.add(
                        Code.INVALID_VALUE,
                        formula.field().name(),
                        Words.quote(formula.field().name())
                                + " is computed, so put can't give it; leave it out, or reset it on the input port");
            }
        }
        return allowing(Control.UNSET, Control.TTL).write();
    }

    private boolean isNamed(Formula formula) {
        int field = formula.field().position();
        return values.has(field) || unset.contains(field);
    }

    /**
     * A write that names a computed field computes nothing. If the write also gives a formula's input, that is right
     * only for a restore, which names every computed field.
     */
    private void checkComputedFields() {
        if (sheet.formulas().isEmpty()) {
            return;
        }
        Formula named = null;
        Formula leftOut = null;
        for (Formula formula : sheet.formulas()) {
            if (isNamed(formula)) {
                named = formula;
            } else if (leftOut == null) {
                leftOut = formula;
            }
        }
        Operand amount = named == null || leftOut == null ? null : givenInput();
        if (named != null && leftOut != null && amount != null) {
            faults.add(
                    Code.MISSING_DATA,
                    leftOut.field().name(),
                    Words.quote(amount.name()) + " would not be counted, as a write that sets the computed "
                            + Words.quote(named.field().name()) + " computes nothing. Send the two apart; or to restore"
                            + " an entry, give or unset "
                            + Words.quote(leftOut.field().name())
                            + " and every other computed field too, or use the replace port");
        }
    }

    /** Returns a data field that the entry gives and a formula reads, if there is one. */
    private @Nullable Operand givenInput() {
        return sheet.formulas().stream()
                .flatMap(formula -> formula.inputs().stream())
                .filter(input -> !input.computed()
                        && !sheet.fields().get(input.position()).isKey())
                .filter(input -> values.has(input.position()))
                .findFirst()
                .orElse(null);
    }

    private Step write() {
        for (int i = 0; i < unset.size(); i++) {
            int position = unset.get(i);
            if (values.has(position)) {
                String name = sheet.fields().get(position).name();
                faults.add(Code.INVALID_VALUE, name, Words.quote(name) + " is both given and unset; keep one");
            }
        }
        Versioning versioning = sheet.versioning();
        if (versioning != null
                && !values.has(versioning.field().position())
                && (intent != Intent.LOAD || values.data() > 0)) {
            String name = versioning.field().name();
            faults.add(Code.MISSING_DATA, name, "every write must give its version, " + Words.quote(name));
        }
        return new Step.Write(faults.index, values.entry(), unset, options);
    }

    private Step find(List<String> ignored) {
        return new Step.Find(faults.index, values.key(-1), ignored);
    }

    private Step delete(List<String> ignored) {
        Versioning versioning = values.keys() == sheet.keyFields().size() ? sheet.versioning() : null;
        return new Step.Delete(
                faults.index,
                values.key(versioning == null ? -1 : versioning.field().position()),
                ignored,
                options);
    }

    private Step where(boolean data) {
        if (data) {
            faults.add(Code.INVALID_VALUE, "$where", "\"$where\" writes nothing, so its entry must give no data");
        } else if (intent == Intent.DELETE && !controls.contains(Control.MATCH)) {
            faults.add(
                    Code.MISSING_KEY,
                    "$where",
                    "\"$where\" may match many entries; add \"$match\": true to delete every one");
        }
        return new Step.Where(faults.index, where.over(values.key(-1)), intent == Intent.DELETE);
    }

    private List<String> ignored() {
        return sheet.dataFields().stream()
                .filter(field -> values.has(field.position()) || unset.contains(field.position()))
                .map(Field::name)
                .toList();
    }

    private @Nullable Step lackingFields() {
        faults.add(
                Code.MISSING_DATA,
                null,
                "it names no field; if they lie deeper or have other names, say so in each one's \"from\"");
        return null;
    }

    private @Nullable Step lackingKey() {
        boolean unnamed = names.hasOthers() && sheet.keyFields().stream().anyMatch(field -> !names.has(field));
        missingKey(
                unnamed
                        ? ". If it has another name here, put that in its \"from\"; if the entries lie deeper, name their path in \"records\""
                        : intent == Intent.PUT || intent == Intent.REPLACE
                                ? ", or say in its \"ifEmpty\" what stands for none"
                                : "");
        return null;
    }

    private void missingKey(String more) {
        List<String> missing = sheet.keyFields().stream()
                .filter(field -> !values.has(field.position()))
                .map(Field::name)
                .toList();
        faults.add(
                Code.MISSING_KEY,
                missing.get(0),
                (values.keys() == 0 ? "no key is given; give " : "only part of the key is given; give ")
                        + String.join(
                                " and ", missing.stream().map(Words::quote).toList())
                        + more);
    }
}
