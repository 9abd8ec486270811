package io.cacheport.format.objects;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.PropertyWriter;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.fasterxml.jackson.databind.util.ClassUtil;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes the key out of a caller's record, and makes a copy of the record with data set. Its other values are handed on
 * as the objects they are and never looked into, so they can be anything.
 */
final class JavaRecords {
    private final ObjectMapper mapper;
    private final Map<Class<?>, List<BeanPropertyDefinition>> settable = new ConcurrentHashMap<>();

    private final Map<Class<?>, Map<String, String>> javaNames = new ConcurrentHashMap<>();

    JavaRecords(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    /**
     * Returns the fields that members of a record stand for by their names in Java alone. The application's naming strategy
     * is meant for its own JSON, and must not hide {@code unitPrice} from a sheet by calling it {@code unit_price}.
     */
    Map<String, Field> fieldsByJavaName(Sheet sheet, @Nullable Object record) {
        Map<String, String> names = record == null || record instanceof Map || record instanceof JsonNode
                ? Map.of()
                : javaNames.computeIfAbsent(record.getClass(), this::findJavaNames);
        if (names.isEmpty()) {
            return Map.of();
        }
        Map<String, Field> fields = new HashMap<>();
        names.forEach((member, javaName) -> {
            Field field = sheet.field(member) == null ? sheet.field(javaName) : null;
            if (field != null) {
                fields.put(member, field);
            }
        });
        return fields;
    }

    /** A name that an annotation gives is the only name. */
    private Map<String, String> findJavaNames(Class<?> type) {
        return mapper.getSerializationConfig().introspect(mapper.constructType(type)).findProperties().stream()
                .filter(property ->
                        !property.isExplicitlyNamed() && !property.getName().equals(property.getInternalName()))
                .collect(Collectors.toMap(BeanPropertyDefinition::getName, BeanPropertyDefinition::getInternalName));
    }

    private static @Nullable Field field(Sheet sheet, Map<String, Field> byJavaName, @Nullable Object member) {
        String name = String.valueOf(member);
        return byJavaName.containsKey(name) ? byJavaName.get(name) : sheet.field(name);
    }

    /** Returns what to read a record's key from: its key fields alone, where they can be had alone. */
    @Nullable
    Object keyOf(Sheet sheet, @Nullable Object record) throws JsonMappingException {
        Map<Object, @Nullable Object> members = record == null ? null : members(record);
        if (members == null) {
            return record;
        }
        Map<String, Field> byJavaName = fieldsByJavaName(sheet, record);
        members.keySet().removeIf(name -> {
            Field field = field(sheet, byJavaName, name);
            return field == null || !field.isKey();
        });
        return members;
    }

    /** Returns a record's members in a new map, or null if only its serializer knows them. */
    private @Nullable Map<Object, @Nullable Object> members(Object record) throws JsonMappingException {
        Map<Object, @Nullable Object> members = new LinkedHashMap<>();
        if (record instanceof Map<?, ?> map) {
            members.putAll(map);
        } else if (record instanceof ObjectNode node) {
            node.properties().forEach(member -> members.put(member.getKey(), member.getValue()));
        } else if (mapper.getSerializerProviderInstance().findValueSerializer(record.getClass())
                instanceof BeanSerializerBase bean) {
            for (Iterator<PropertyWriter> properties = bean.properties(); properties.hasNext(); ) {
                // An any-getter or an unwrapped property stands for other members than itself.
                if (!(properties.next() instanceof BeanPropertyWriter property)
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
    Object with(Sheet sheet, Object record, Map<Field, String> data) throws JsonMappingException {
        if (data.isEmpty()) {
            return record;
        }
        Object sameClass = record instanceof Map || record instanceof ObjectNode ? null : copy(sheet, record, data);
        if (sameClass != null) {
            return sameClass;
        }
        Map<Object, @Nullable Object> known = members(record);
        Map<Object, @Nullable Object> members =
                known != null ? known : new LinkedHashMap<>((Map<?, ?>) mapper.convertValue(record, Map.class));
        Map<String, Field> byJavaName = fieldsByJavaName(sheet, record);
        Map<Field, String> lacking = new LinkedHashMap<>(data);
        for (Map.Entry<Object, @Nullable Object> member : members.entrySet()) {
            Field field = field(sheet, byJavaName, member.getKey());
            String stored = data.get(field);
            if (field != null && stored != null) {
                member.setValue(field.type().toJava(stored));
                lacking.remove(field);
            }
        }
        lacking.forEach(
                (field, stored) -> members.put(field.name(), field.type().toJava(stored)));
        return record instanceof ObjectNode ? mapper.valueToTree(members) : members;
    }

    /** Returns null unless the class has a place for every data field, and each value fits its place. */
    private @Nullable Object copy(Sheet sheet, Object record, Map<Field, String> data) {
        Map<Field, BeanPropertyDefinition> places = new HashMap<>();
        Map<String, Field> byJavaName = fieldsByJavaName(sheet, record);
        for (BeanPropertyDefinition property : settable.computeIfAbsent(record.getClass(), this::findSettable)) {
            Field field = field(sheet, byJavaName, property.getName());
            if (field != null && !field.isKey()) {
                places.put(field, property);
            }
        }
        if (places.size() < sheet.fields().size() - sheet.keyFields().size()) {
            return null;
        }
        try {
            Map<BeanPropertyDefinition, Object> values = new HashMap<>();
            data.forEach((field, stored) -> {
                BeanPropertyDefinition place = Objects.requireNonNull(places.get(field));
                values.put(place, fit(field.type().toJava(stored), place.getPrimaryType()));
            });
            return record instanceof Record ? copyRecord(record, values) : copyBean(record, values);
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            return null;
        }
    }

    private List<BeanPropertyDefinition> findSettable(Class<?> type) {
        return mapper.getDeserializationConfig().introspect(mapper.constructType(type)).findProperties().stream()
                .filter(property -> type.isRecord() || property.getNonConstructorMutator() != null)
                .toList();
    }

    private Object fit(Object value, JavaType type) {
        return type.getRawClass().isInstance(value) && !type.isContainerType()
                ? value
                : mapper.convertValue(value, type);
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
                    open(field).set(copy, field.get(bean));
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

    private static <T extends Member> T open(T member) {
        ClassUtil.checkAndFixAccess(member, true);
        return member;
    }
}
