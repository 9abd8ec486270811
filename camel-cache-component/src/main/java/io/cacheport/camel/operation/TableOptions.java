package io.cacheport.camel.operation;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.cacheport.camel.MessageOption;
import io.cacheport.camel.Port;
import io.cacheport.format.common.EnrichedFields;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.DeleteLimit;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Limits;
import io.cacheport.value.NodePath;
import io.cacheport.value.Text;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link MessageOption}s of an endpoint, or of one message to it, mean for a sheet.
 *
 * @param given the options as they were given
 * @param search what get and enrich look up by; on another port, just the names of the fields
 * @param defaults the defaults that a message has brought
 */
public record TableOptions(
        Map<MessageOption, String> given,
        FormatOptions format,
        Search search,
        Entry defaults,
        boolean rejectsMisses,
        boolean allowEmpty,
        @Nullable DeleteLimit maxDeletes,
        boolean forgetIds) {
    /**
     * Reads options.
     *
     * @param fixed the fields that the endpoint's own expressions give
     * @throws ValueException if one is wrong
     */
    static TableOptions read(Map<MessageOption, String> given, Sheet sheet, Port port, Set<Field> fixed) {
        for (MessageOption option : given.keySet()) {
            if (!option.ports().contains(port)) {
                throw ValueException.invalid("the option " + option + " is for "
                        + option.ports().stream().map(Port::toString).collect(Collectors.joining(", ")) + ", not for "
                        + port);
            }
        }
        boolean matchesAll = "all".equals(read(given, MessageOption.MATCHES, text -> oneOf(text, "one", "all")));
        String into = read(given, MessageOption.INTO, TableOptions::name);
        if (matchesAll && port == Port.ENRICH && into == null) {
            throw ValueException.invalid("with matches=all, enrich needs the option into, to name the list");
        }
        EnrichedFields fields = requireNonNullElseGet(
                read(given, MessageOption.FIELDS, text -> fields(text, sheet, matchesAll)),
                () -> new EnrichedFields(matchesAll ? sheet.fields() : sheet.dataFields(), Map.of(), matchesAll));
        FormatOptions format = new FormatOptions(
                read(given, MessageOption.RECORDS, NodePath::ofRecords),
                into,
                fields,
                !"false".equals(read(given, MessageOption.ESCAPE_FORMULAS, text -> oneOf(text, "true", "false"))));
        Map<Field, NodePath> join =
                requireNonNullElse(read(given, MessageOption.JOIN, text -> join(text, sheet)), Map.of());
        String defaults = given.get(MessageOption.DEFAULTS);
        return new TableOptions(
                given,
                format,
                port == Port.ENRICH || port == Port.GET
                        ? Search.of(sheet, port, join, fixed, matchesAll)
                        : new Search(sheet.names(), List.of(), false),
                defaults == null ? Entry.EMPTY : Defaults.ofMessage(defaults, fields.all(), sheet),
                "reject".equals(read(given, MessageOption.ON_MISS, text -> oneOf(text, "keep", "reject"))),
                "true".equals(read(given, MessageOption.ALLOW_EMPTY, text -> oneOf(text, "true", "false"))),
                read(given, MessageOption.MAX_DELETES, DeleteLimit::parse),
                "true".equals(read(given, MessageOption.FORGET_IDS, text -> oneOf(text, "true", "false"))));
    }

    private static <T> @Nullable T read(
            Map<MessageOption, String> given, MessageOption option, Function<String, T> reader) {
        String text = given.get(option);
        try {
            return text == null ? null : reader.apply(text);
        } catch (ValueException e) {
            throw ValueException.invalid("the option " + option + " " + e.getMessage());
        }
    }

    private static String oneOf(String text, String first, String second) {
        if (!List.of(first, second).contains(Words.fold(text))) {
            throw ValueException.expected(first + " or " + second, text);
        }
        return Words.fold(text);
    }

    private static String name(String text) {
        if (text.isBlank() || text.length() > Limits.KEY_BYTES || !Text.isWhole(text)) {
            throw ValueException.expected("a name", text);
        }
        return text;
    }

    private static EnrichedFields fields(String text, Sheet sheet, boolean isList) {
        Map<Field, String> otherNames = new HashMap<>();
        Map<String, Field> byName = new HashMap<>();
        for (String item : text.split(",", -1)) {
            // A field's own name may have a colon in it.
            String[] parts = sheet.field(item) != null ? new String[] {item} : item.split(":", 2);
            Field field = field(parts[0], sheet);
            String name = parts.length == 1 ? field.name() : memberName(parts[1].strip());
            boolean isAgain = byName.containsValue(field);
            if (!Objects.equals(byName.put(Words.fold(name), field), isAgain ? field : null)) {
                throw ValueException.invalid("has a field or a name twice, in " + Words.quote(item));
            }
            if (!name.equals(field.name())) {
                otherNames.put(field, name);
            }
        }
        return new EnrichedFields(byName.values(), otherNames, isList);
    }

    private static String memberName(String text) {
        NodePath path = NodePath.literal(name(text));
        if (!path.isName() || text.equals("@") || text.endsWith(":")) {
            throw ValueException.invalid("needs a name after a field's colon, but has " + Words.quote(text)
                    + "; to set a field deeper in a record, use the option into or records");
        }
        return path.steps().get(0).name();
    }

    /**
     * Returns the field that an option names.
     *
     * @throws ValueException if there is none
     */
    static Field field(String name, Sheet sheet) {
        Field field = sheet.field(name);
        if (field == null) {
            throw ValueException.invalid("names " + Words.quote(name) + ", which is no field; "
                    + Words.didYouMean(
                            name, sheet.fields().stream().map(Field::name).toList()));
        }
        return field;
    }

    private static Map<Field, NodePath> join(String text, Sheet sheet) {
        Map<Field, NodePath> paths = new LinkedHashMap<>();
        for (String pair : NodePath.splitAtCommas(text)) {
            String[] parts = pair.split(":", 2);
            if (parts.length < 2) {
                throw ValueException.expected(
                        "FIELD:PATH pairs with commas between, such as sku:product,region:../region", text);
            }
            NodePath path = NodePath.parse(parts[1].strip());
            if (paths.containsValue(path) || paths.put(field(parts[0], sheet), path) != null) {
                throw ValueException.invalid("has a field or a path twice, in " + Words.quote(pair));
            }
        }
        return paths;
    }
}
