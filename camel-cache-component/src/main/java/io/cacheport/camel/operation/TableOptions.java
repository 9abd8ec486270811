package io.cacheport.camel.operation;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.camel.MessageOption;
import io.cacheport.camel.Port;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Limits;
import io.cacheport.value.NodePath;
import io.cacheport.value.Text;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link MessageOption}s of an endpoint, or of one message to it, mean for a sheet.
 *
 * @param given the options as they were given
 * @param names the names by which a record to enrich gives what it is looked up by
 */
public record TableOptions(
        Map<MessageOption, String> given,
        FormatOptions format,
        FieldNames names,
        boolean rejectsMisses,
        boolean allowEmpty,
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
        FormatOptions format = new FormatOptions(
                read(given, MessageOption.RECORDS, NodePath::ofRecords),
                read(given, MessageOption.INTO, TableOptions::name),
                read(given, MessageOption.FIELDS, text -> fields(text, sheet)),
                !"false".equals(read(given, MessageOption.ESCAPE_FORMULAS, text -> oneOf(text, "true", "false"))));
        return new TableOptions(
                given,
                format,
                port == Port.ENRICH || port == Port.GET
                        ? names(
                                sheet,
                                requireNonNullElse(
                                        read(given, MessageOption.JOIN, text -> join(text, sheet)), Map.of()),
                                fixed)
                        : sheet.names(),
                "reject".equals(read(given, MessageOption.ON_MISS, text -> oneOf(text, "keep", "reject"))),
                "true".equals(read(given, MessageOption.ALLOW_EMPTY, text -> oneOf(text, "true", "false"))),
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

    private static List<Field> fields(String text, Sheet sheet) {
        List<Field> named =
                Stream.of(text.split(",", -1)).map(name -> field(name, sheet)).toList();
        return sheet.fields().stream().filter(named::contains).toList();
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
        for (String pair : text.split(",", -1)) {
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

    private static FieldNames names(Sheet sheet, Map<Field, NodePath> join, Set<Field> fixed) {
        if (join.isEmpty() && fixed.isEmpty()) {
            return sheet.keyNames();
        }
        List<Field> named =
                Stream.concat(join.keySet().stream(), fixed.stream()).toList();
        for (Field field : named) {
            if (join.containsKey(field) && fixed.contains(field)) {
                throw ValueException.invalid("both join and key give " + Words.quote(field.name()) + "; keep one");
            }
            if (!field.isKey() && (named.size() > 1 || !sheet.lookups().unique().contains(field))) {
                throw ValueException.invalid(Words.quote(field.name())
                        + " is no key field; look up by the key, or by one field alone that has \"index\": \"unique\"");
            }
        }
        List<Field> lookedUpBy = named.get(0).isKey() ? sheet.keyFields() : named;
        return new FieldNames(
                lookedUpBy.stream().filter(field -> !fixed.contains(field)).toList(), join);
    }
}
