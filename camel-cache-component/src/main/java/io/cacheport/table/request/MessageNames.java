package io.cacheport.table.request;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.value.PathSpelling;
import io.cacheport.value.Words;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names that a whole message has given. Names that the sheet lacks are passed over, so a renamed column looks like a field
 * with no values. This refuses the message that would then wipe values, store none, or enrich nothing.
 */
final class MessageNames {
    private static final int MOST_NAMES_SHOWN = 12;

    private final Sheet sheet;
    private final FieldNames names;
    private final Intent intent;
    private final boolean[] isNamed;
    private Layout layout = Layout.MEMBERS;
    private boolean isWholeTable;
    private boolean namesData;
    private boolean writes;
    private @Nullable Consumer<String> ignored;

    /** The first few names that matched no field, kept only where a fault may have to show them. */
    private Set<String> others = Set.of();

    /** The members at which a field's other name would start, if that were a path. */
    private Set<String> pathStarts = Set.of();

    MessageNames(Sheet sheet, FieldNames names, Intent intent) {
        this.sheet = sheet;
        this.names = names;
        this.intent = intent;
        this.isNamed = new boolean[sheet.fields().size()];
    }

    void laidOutAs(Layout given) {
        layout = given;
    }

    /** A record of a topic is read for the same intent as a whole table, but may leave out any field. */
    void expectWholeTable() {
        isWholeTable = true;
    }

    /** A record to enrich keeps its other names, so none of those is ignored. */
    void noteIgnored(@Nullable Consumer<String> listener) {
        ignored = intent == Intent.ENRICH ? null : listener;
    }

    void named(Field field) {
        isNamed[field.position()] = true;
        namesData |= !field.isKey();
    }

    void wrote() {
        writes = true;
    }

    /** Notes the name of a record's own member that matches no field. */
    void otherMember(String name) {
        other(name);
        if (layout != Layout.COLUMNS && names.startingAt(name) != null) {
            pathStarts = pathStarts.isEmpty() ? new LinkedHashSet<>() : pathStarts;
            pathStarts.add(name);
        }
    }

    /** Notes a name, at any depth, that matches no field. */
    void other(String name) {
        if (ignored != null) {
            ignored.accept(name);
        }
        boolean mayBeShown =
                intent == Intent.REPLACE || (intent == Intent.PUT && !namesData) || layout == Layout.COLUMNS;
        if (mayBeShown && others.size() <= MOST_NAMES_SHOWN) {
            others = others.isEmpty() ? new LinkedHashSet<>() : others;
            others.add(name);
        }
    }

    /** Throws if a header lacks a column. If a table to store lacks its key, its rows report that first. */
    void checkHeader() {
        if (intent == Intent.ENRICH) {
            List<Field> lacking = lacking(names.fields());
            if (!lacking.isEmpty()) {
                throw rejection(
                        Code.MISSING_KEY,
                        lacking,
                        "there is no column for " + described(lacking) + ", so no row could be looked up",
                        "name the right column in the option \"join\"");
            }
        } else if (intent == Intent.REPLACE && lacking(sheet.keyFields()).isEmpty()) {
            checkData();
        }
    }

    /** Throws if the message, which has ended, lacks a field. */
    void checkMessage() {
        if (!pathStarts.isEmpty() && !sheet.input().ignoresOtherFields()) {
            pathStarts.forEach(this::checkPathAt);
        }
        if (writes && (intent == Intent.REPLACE || (intent == Intent.PUT && !others.isEmpty()))) {
            checkKey();
            checkData();
        }
    }

    /** Requires the key columns. Otherwise a renamed key column would give every row its field's {@code ifEmpty}. */
    private void checkKey() {
        if ((layout == Layout.COLUMNS || isWholeTable) && !others.isEmpty()) {
            require(sheet.keyFields(), Code.MISSING_KEY);
        }
    }

    private void checkPathAt(String member) {
        Field field = names.startingAt(member);
        if (field != null && !isNamed[field.position()]) {
            throw rejection(
                    Code.INVALID_VALUE,
                    field,
                    "no record has a member for " + described(List.of(field)) + ", but there is " + Words.quote(member)
                            + "; " + PathSpelling.mend(names.nameOf(field), false));
        }
    }

    private void checkData() {
        boolean mayBeRenamed = !others.isEmpty() && (isWholeTable || !namesData);
        if (mayBeRenamed || (layout == Layout.COLUMNS && intent == Intent.REPLACE)) {
            require(sheet.dataFields(), Code.MISSING_DATA);
        }
    }

    private void require(List<Field> fields, Code code) {
        List<Field> lacking =
                lacking(fields).stream().filter(field -> !field.mayBeAbsent()).toList();
        if (!lacking.isEmpty()) {
            throw rejection(
                    code,
                    lacking,
                    (layout == Layout.COLUMNS ? "there is no column for " : "no entry gives ") + described(lacking),
                    "if a field has another name here, put that in its \"from\"; if it may be absent, give it \"optional\": true");
        }
    }

    private List<Field> lacking(List<Field> fields) {
        return fields.stream().filter(field -> !isNamed[field.position()]).toList();
    }

    private String described(List<Field> fields) {
        return listed(fields.stream()
                .map(field -> Words.quote(field.name())
                        + (names.nameOf(field).equals(field.name())
                                ? ""
                                : " (from " + Words.quote(names.nameOf(field)) + ")")));
    }

    private static String listed(Stream<String> names) {
        List<String> all = names.toList();
        return all.stream().limit(MOST_NAMES_SHOWN).collect(Collectors.joining(", "))
                + (all.size() > MOST_NAMES_SHOWN ? " and more" : "");
    }

    private Rejection rejection(Code code, List<Field> lacking, String what, String mend) {
        String untaken = others.isEmpty()
                ? ""
                : ", and no field took " + listed(others.stream().map(Words::quote));
        return rejection(code, lacking.get(0), what + untaken + "; " + mend);
    }

    private Rejection rejection(Code code, Field field, String reason) {
        return new Rejection(List.of(new Fault(null, code, field.name(), sheet.name() + ": " + reason)));
    }
}
