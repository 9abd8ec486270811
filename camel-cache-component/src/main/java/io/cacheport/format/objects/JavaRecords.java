package io.cacheport.format.objects;

import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.PropertyWriter;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.fasterxml.jackson.databind.ser.std.StdSerializer;
import io.cacheport.format.common.FoundData;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the members of a caller's record, and says which field each stands for. */
final class JavaRecords {
    private final ObjectMapper mapper;
    private final Class<?>[] plainTypes;
    private final Map<Class<?>, Map<String, String>> javaNames = new ConcurrentHashMap<>();

    JavaRecords(ObjectMapper mapper) {
        this.mapper = mapper;
        this.plainTypes = Stream.of(String.class, Integer.class, Long.class, Boolean.class, BigDecimal.class)
                .filter(this::isWrittenAsUsual)
                .toArray(Class<?>[]::new);
    }

    /**
     * Whether a type, and the maps that hold it, are written by Jackson's own serializers rather than by a module of
     * the application's.
     */
    private boolean isWrittenAsUsual(Class<?> type) {
        try {
            SerializerProvider provider = mapper.getSerializerProviderInstance();
            return Stream.of(
                            provider.findValueSerializer(type),
                            provider.findValueSerializer(HashMap.class),
                            provider.findKeySerializer(String.class, null))
                    .allMatch(serializer ->
                            serializer.getClass().getPackageName().equals(StdSerializer.class.getPackageName()));
        } catch (JsonMappingException e) {
            return false;
        }
    }

    /** Whether a type is a string, number or boolean that the application writes as Jackson does. */
    boolean isPlain(Class<?> type) {
        for (Class<?> plain : plainTypes) {
            if (plain == type) {
                return true;
            }
        }
        return false;
    }

    /** Returns a value's {@code toString} if the field can read that as it is, or else null. */
    @Nullable
    String plainText(Field field, Object value) {
        boolean isPlain = isPlain(value.getClass())
                && (value instanceof String
                        ? field.type() != FieldType.JSON
                        : !(value instanceof BigDecimal) || field.type().isNumber());
        return isPlain ? value.toString() : null;
    }

    /**
     * Returns the Java names of the members that match a field only by their Java name. The application's naming
     * strategy is meant for its own JSON, and must not hide {@code unitPrice} from a sheet by calling it
     * {@code unit_price}.
     */
    Map<String, String> renames(FieldNames fields, @Nullable Object record) {
        Map<String, String> names = javaNames(record);
        if (names.isEmpty()) {
            return Map.of();
        }
        Map<String, String> renames = new HashMap<>(names);
        renames.entrySet()
                .removeIf(name -> fields.match(name.getKey()) != null || fields.match(name.getValue()) == null);
        return renames;
    }

    private Map<String, String> javaNames(@Nullable Object record) {
        return record == null || record instanceof Map || record instanceof JsonNode
                ? Map.of()
                : javaNames.computeIfAbsent(record.getClass(), this::findJavaNames);
    }

    /** Returns Jackson's name for a member. A path may call the member by that name, or by its Java name. */
    String memberName(Object record, String name) {
        Map<String, String> names = javaNames(record);
        return names.isEmpty() || names.containsKey(name)
                ? name
                : names.entrySet().stream()
                        .filter(each -> each.getValue().equals(name))
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElse(name);
    }

    /**
     * Maps Jackson's names to Java names. A member that an annotation names is left out, as it goes by that name alone.
     */
    private Map<String, String> findJavaNames(Class<?> type) {
        return mapper.getSerializationConfig().introspect(mapper.constructType(type)).findProperties().stream()
                .filter(property ->
                        !property.isExplicitlyNamed() && !property.getName().equals(property.getInternalName()))
                .collect(Collectors.toMap(BeanPropertyDefinition::getName, BeanPropertyDefinition::getInternalName));
    }

    @Nullable
    Field field(FoundData data, Object record, int place, @Nullable Object member) {
        String name = String.valueOf(member);
        Field field = data.named(place, name);
        String inJava = field != null ? null : javaNames(record).get(name);
        return inJava == null ? field : data.fields().named(inJava);
    }

    /** Returns a record's members without the values that give no field, or null if only its serializer knows them. */
    @Nullable
    Map<Object, @Nullable Object> ofUse(FieldNames names, Object record, boolean keepsNames)
            throws JsonMappingException {
        Map<Object, @Nullable Object> members = record instanceof Map<?, ?> ? null : members(record);
        Map<?, ?> all = record instanceof Map<?, ?> map ? map : members;
        if (all == null) {
            return null;
        }
        Map<String, String> renames = renames(names, record);
        Map<Object, @Nullable Object> kept = new LinkedHashMap<>();
        all.forEach((member, value) -> {
            String name = renames.getOrDefault(String.valueOf(member), String.valueOf(member));
            if (names.match(name) != null || (keepsNames && name.startsWith("$"))) {
                kept.put(name, value);
            } else if (keepsNames || names.startingAt(name) != null) {
                kept.put(name, null);
            }
        });
        return kept;
    }

    /** Returns the members of any value in a new map. The map is empty for a value that is not an object. */
    Map<Object, @Nullable Object> allMembers(Object value) throws JsonMappingException {
        Map<Object, @Nullable Object> members = members(value);
        return members != null
                ? members
                : mapper.convertValue(value, Object.class) instanceof Map<?, ?> map
                        ? new LinkedHashMap<>(map)
                        : new LinkedHashMap<>();
    }

    /** Returns a record's members in a new map, or null if only its serializer knows them. */
    private @Nullable Map<Object, @Nullable Object> members(Object record) throws JsonMappingException {
        Map<Object, @Nullable Object> members = new LinkedHashMap<>();
        if (record instanceof Map<?, ?> map) {
            map.forEach(members::put); // putAll would leave no room for the data
        } else if (record instanceof ObjectNode node) {
            node.properties().forEach(member -> members.put(member.getKey(), member.getValue()));
        } else if (mapper.getSerializerProviderInstance().findValueSerializer(record.getClass())
                instanceof BeanSerializerBase bean) {
            for (Iterator<PropertyWriter> writers = bean.properties(); writers.hasNext(); ) {
                // An any-getter or an unwrapped property stands for other members than itself.
                if (!(writers.next() instanceof BeanPropertyWriter property)
                        || property.getClass() != BeanPropertyWriter.class) {
                    return null;
                }
                try {
                    members.put(property.getName(), property.get(record));
                } catch (Exception e) {
                    throw JsonMappingException.wrapWithPath(e, record, property.getName());
                }
            }
        } else {
            return null;
        }
        return members;
    }
}
