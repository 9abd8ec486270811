package io.cacheport.format.objects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.PropertyWriter;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.fasterxml.jackson.databind.ser.std.StdSerializer;
import com.fasterxml.jackson.databind.util.ClassUtil;
import io.cacheport.format.EnrichmentData;
import io.cacheport.format.FoundData;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.BaseStream;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the key out of a caller's record, and makes a copy of the record with data set. Its other values are handed on
 * as the objects they are and never looked into, so they can be anything.
 */
final class JavaRecords {
    private final ObjectMapper mapper;
    private final Set<Class<?>> plainTypes;
    private final Map<Class<?>, List<BeanPropertyDefinition>> properties = new ConcurrentHashMap<>();

    private final Map<Class<?>, Map<String, String>> javaNames = new ConcurrentHashMap<>();

    JavaRecords(ObjectMapper mapper) {
        this.mapper = mapper;
        this.plainTypes = Stream.of(String.class, Integer.class, Long.class, Boolean.class, BigDecimal.class)
                .filter(this::isWrittenAsUsual)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Whether no module of the application's has its own way to write a type, or the maps that hold it. */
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

    /** Returns a value that a field reads just as Java prints it, or else null. */
    @Nullable
    String plainText(Field field, Object value) {
        boolean isPlain = plainTypes.contains(value.getClass())
                && (value instanceof String
                        ? field.type() != FieldType.JSON
                        : !(value instanceof BigDecimal) || field.type().isNumber());
        return isPlain ? value.toString() : null;
    }

    /**
     * Returns the names in Java of the members that stand for fields by those names alone. The application's naming strategy
     * is meant for its own JSON, and must not hide {@code unitPrice} from a sheet by calling it {@code unit_price}.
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

    /** Returns what Jackson calls the member that a path calls by that name, or by its name in Java. */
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

    /** A name that an annotation gives is the only name. */
    private Map<String, String> findJavaNames(Class<?> type) {
        return mapper.getSerializationConfig().introspect(mapper.constructType(type)).findProperties().stream()
                .filter(property ->
                        !property.isExplicitlyNamed() && !property.getName().equals(property.getInternalName()))
                .collect(Collectors.toMap(BeanPropertyDefinition::getName, BeanPropertyDefinition::getInternalName));
    }

    private @Nullable Field field(Sheet sheet, Object record, @Nullable Object member) {
        String name = String.valueOf(member);
        Field field = sheet.field(name);
        String inJava = field != null ? null : javaNames(record).get(name);
        return inJava == null ? field : sheet.field(inJava);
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

    /** Returns the members of any value in a new map. What is no object has none. */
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

    /** Returns the record if there is no data, else a copy with it: of the record's class if that can hold it, or a map. */
    Object with(Sheet sheet, Object record, FoundData data, List<Field> settable) throws JsonMappingException {
        if (data.isUsedUp()) {
            return record;
        }
        Object sameClass = settable(record).isEmpty() ? null : copyWith(sheet, record, data, settable);
        if (sameClass != null) {
            return sameClass;
        }

        Map<Object, @Nullable Object> members = allMembers(record);

        for (Map.Entry<Object, @Nullable Object> member : members.entrySet()) {
            Field field = field(sheet, record, member.getKey());
            String stored = data.take(field);
            if (field != null && stored != null) {
                checkPlace(field, String.valueOf(member.getKey()), member.getValue(), data);
                member.setValue(field.type().toJava(stored));
            }
        }
        data.takeRest((field, stored) -> members.put(field.name(), field.type().toJava(stored)));
        return record instanceof ObjectNode ? mapper.valueToTree(members) : members;
    }

    /** Throws if a field's value would overwrite what is no older value of that field. */
    private void checkPlace(Field field, String member, @Nullable Object held, FoundData data) {
        if (field.type() != FieldType.JSON && holdsSeveral(held)) {
            throw data.conflict(field, member, "is an object or a list");
        }
    }

    private boolean holdsSeveral(@Nullable Object value) {
        if (value == null || plainTypes.contains(value.getClass())) {
            return false;
        }
        // Writing these out to see their shape would use them up, or take long.
        if (value instanceof Map
                || value instanceof Collection
                || value instanceof Iterator
                || value instanceof BaseStream) {
            return true;
        }
        try {
            return mapper.valueToTree(value).isContainerNode();
        } catch (IllegalArgumentException e) {
            return true; // Jackson can write every plain value
        }
    }

    /** Returns null unless the record's class has a place for each field. */
    private @Nullable Object copyWith(Sheet sheet, Object record, FoundData data, List<Field> settable)
            throws JsonMappingException {
        Map<Field, BeanPropertyDefinition> places = new HashMap<>();
        for (BeanPropertyDefinition property : settable(record)) {
            Field field = field(sheet, record, property.getName());
            if (field != null && settable.contains(field)) {
                places.put(field, property);
            }
        }
        if (places.size() < settable.size()) {
            return null;
        }
        Map<BeanPropertyDefinition, Object> values = new HashMap<>();
        data.anew().takeRest((field, stored) -> {
            BeanPropertyDefinition place = requireNonNull(places.get(field));
            Class<?> type = place.getRawPrimaryType();
            if (!type.isPrimitive() && !plainTypes.contains(type)) {
                checkPlace(field, place.getName(), allMembers(record).get(place.getName()), data);
            }
            values.put(place, field.type().toJava(stored));
        });
        return copy(record, values);
    }

    /** Returns the record with data in one of its members, as {@link #with} would set it on what that holds. */
    Object withIn(Sheet sheet, Object record, String into, FoundData data, List<Field> settable)
            throws JsonMappingException {
        if (data.isUsedUp()) {
            return record;
        }
        String name = memberName(record, into);
        Object held = allMembers(record).get(name);
        boolean isEmpty =
                held == null || held instanceof NullNode || Optional.empty().equals(held);
        if (held != null
                && !isEmpty
                && !(held instanceof Map || held instanceof ObjectNode)
                && (held instanceof JsonNode
                        || ObjectPaths.items(held) != null
                        || ClassUtil.isJDKClass(held.getClass())
                        || held instanceof Enum)) {
            throw EnrichmentData.noPlaceIn(sheet, into);
        }
        return withMember(record, name, with(sheet, held == null || isEmpty ? Map.of() : held, data, settable));
    }

    /** Returns a copy of an object with another value for one member: of its class if that can hold the value, or a map. */
    Object withMember(Object record, String name, Object value) throws JsonMappingException {
        for (BeanPropertyDefinition property : settable(record)) {
            Object sameClass = property.getName().equals(name) ? copy(record, Map.of(property, value)) : null;
            if (sameClass != null) {
                return sameClass;
            }
        }
        Map<Object, @Nullable Object> members = allMembers(record);
        members.put(name, value);
        return record instanceof ObjectNode ? mapper.valueToTree(members) : members;
    }

    private List<BeanPropertyDefinition> settable(Object record) {
        return record instanceof Map || record instanceof JsonNode || ClassUtil.isJDKClass(record.getClass())
                ? List.of()
                : properties.computeIfAbsent(record.getClass(), this::findSettable);
    }

    /** Returns null unless each value fits its place. */
    private @Nullable Object copy(Object record, Map<BeanPropertyDefinition, Object> given) {
        try {
            Map<BeanPropertyDefinition, Object> values = new HashMap<>();
            given.forEach((place, value) -> values.put(place, fit(value, place.getPrimaryType())));
            return record instanceof Record ? copyRecord(record, values) : copyBean(record, values);
        } catch (ReflectiveOperationException
                | IllegalArgumentException
                | ClassCastException
                | UnsupportedOperationException e) {
            return null;
        }
    }

    private List<BeanPropertyDefinition> findSettable(Class<?> type) {
        return mapper.getDeserializationConfig().introspect(mapper.constructType(type)).findProperties().stream()
                .filter(property -> type.isRecord() || property.getNonConstructorMutator() != null)
                .toList();
    }

    /**
     * A member that the type has no place for fails the conversion, so nothing is dropped. A collection or a map is never
     * converted whole, as the caller's own objects in it would be copied through Jackson.
     */
    private Object fit(Object value, JavaType type) {
        if (value instanceof Collection<?> items && type.isTypeOrSubTypeOf(Collection.class)) {
            Collection<@Nullable Object> fitted = type.isTypeOrSuperTypeOf(LinkedHashSet.class) && value instanceof Set
                    ? new LinkedHashSet<>()
                    : mapper.convertValue(List.of(), type);
            items.forEach(item -> fitted.add(item == null ? null : fit(item, type.getContentType())));
            return fitted;
        }
        if (value instanceof Map<?, ?> members && type.isTypeOrSubTypeOf(Map.class)) {
            Map<Object, @Nullable Object> fitted = mapper.convertValue(Map.of(), type);
            members.forEach((name, member) -> fitted.put(
                    fit(name, type.getKeyType()), member == null ? null : fit(member, type.getContentType())));
            return fitted;
        }
        return type.getRawClass().isInstance(value) ? value : mapper.convertValue(value, type);
    }

    private static Object copyRecord(Object record, Map<BeanPropertyDefinition, Object> values)
            throws ReflectiveOperationException {
        Map<String, Object> byComponent = new HashMap<>();
        values.forEach((place, value) -> byComponent.put(place.getInternalName(), value));
        RecordComponent[] components = record.getClass().getRecordComponents();
        Object[] arguments = new Object[components.length];
        for (int i = 0; i < components.length; i++) {
            Object value = byComponent.remove(components[i].getName());
            arguments[i] =
                    value != null ? value : open(components[i].getAccessor()).invoke(record);
        }
        if (!byComponent.isEmpty()) {
            throw new NoSuchFieldException(byComponent.keySet().toString());
        }
        Constructor<?> canonical = record.getClass()
                .getDeclaredConstructor(
                        Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        return open(canonical).newInstance(arguments);
    }

    /** Copies field by field, so that what has no getter, or is hidden from Jackson, is kept too. */
    private static Object copyBean(Object bean, Map<BeanPropertyDefinition, Object> values)
            throws ReflectiveOperationException {
        Object copy = open(bean.getClass().getDeclaredConstructor()).newInstance();
        for (Class<?> type = bean.getClass(); type != null; type = type.getSuperclass()) {
            for (java.lang.reflect.Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    Object container = takeContainer(values, field);
                    open(field).set(copy, container != null ? container : field.get(bean));
                }
            }
        }
        values.forEach((place, value) -> {
            AnnotatedMember setter = place.getNonConstructorMutator();
            setter.fixAccess(true);
            setter.setValue(copy, value);
        });
        return copy;
    }

    /** Takes out the new collection or map of a field. Its setter might fill the old one, which the caller's bean still has. */
    private static @Nullable Object takeContainer(
            Map<BeanPropertyDefinition, Object> values, java.lang.reflect.Field field) {
        for (Map.Entry<BeanPropertyDefinition, Object> given : values.entrySet()) {
            Object value = given.getValue();
            if (given.getKey().getInternalName().equals(field.getName())
                    && (value instanceof Collection || value instanceof Map)
                    && field.getType().isInstance(value)) {
                return values.remove(given.getKey());
            }
        }
        return null;
    }

    private static <T extends Member> T open(T member) {
        ClassUtil.checkAndFixAccess(member, true);
        return member;
    }
}
