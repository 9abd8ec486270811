package io.cacheport.format.objects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.ClassUtil;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.format.common.FoundData;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.lang.reflect.Constructor;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a copy of a caller's record with data set. The record's other values are handed on as the objects they are and
 * never looked into, so they can be anything.
 */
final class RecordCopier {
    private final ObjectMapper mapper;
    private final JavaRecords records;
    private final Map<Class<?>, List<BeanPropertyDefinition>> properties = new ConcurrentHashMap<>();

    RecordCopier(ObjectMapper mapper, JavaRecords records) {
        this.mapper = mapper;
        this.records = records;
    }

    /**
     * Returns a copy of the record with the data set, or the record itself if there is no data. The copy has the
     * record's class if that can hold the data, and is otherwise a map.
     */
    Object with(Object record, FoundData data) throws JsonMappingException {
        if (data.isUsedUp()) {
            return record;
        }
        Object sameClass = settable(record).isEmpty() ? null : copyWith(record, data);
        if (sameClass != null) {
            return sameClass;
        }

        Map<Object, @Nullable Object> members = records.allMembers(record);

        int place = 0;
        for (Map.Entry<Object, @Nullable Object> member : members.entrySet()) {
            Field field = records.field(data, record, place++, member.getKey());
            Object value = field == null ? null : data.takeValue(field);
            if (field != null && value != null) {
                checkPlace(field, String.valueOf(member.getKey()), member.getValue(), data);
                member.setValue(value);
            }
        }
        data.putRest(members);
        return record instanceof ObjectNode ? mapper.valueToTree(members) : members;
    }

    /** Throws if a field's value would overwrite an object or a list, which can't be an older value of that field. */
    private void checkPlace(Field field, String member, @Nullable Object held, FoundData data) {
        if (field.type() != FieldType.JSON && holdsSeveral(held)) {
            throw data.conflict(field, member, "is an object or a list");
        }
    }

    private boolean holdsSeveral(@Nullable Object value) {
        if (value == null || records.isPlain(value.getClass())) {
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
    private @Nullable Object copyWith(Object record, FoundData data) throws JsonMappingException {
        Map<Field, BeanPropertyDefinition> places = new HashMap<>();
        int order = 0;
        for (BeanPropertyDefinition property : settable(record)) {
            Field field = records.field(data, record, order++, property.getName());
            if (field != null) {
                places.put(field, property);
            }
        }
        if (places.size() < data.fields().all().size()) {
            return null;
        }
        Map<BeanPropertyDefinition, Object> values = new HashMap<>();
        data.anew().takeRest((field, stored) -> {
            BeanPropertyDefinition place = requireNonNull(places.get(field));
            Class<?> type = place.getRawPrimaryType();
            if (!type.isPrimitive() && !records.isPlain(type)) {
                checkPlace(field, place.getName(), records.allMembers(record).get(place.getName()), data);
            }
            values.put(place, field.type().toJava(stored));
        });
        return copy(record, values);
    }

    /**
     * Returns the record with the data set inside its member {@code into}, as {@link #with} would set it on that
     * member's value.
     */
    Object withIn(Sheet sheet, Object record, String into, FoundData data) throws JsonMappingException {
        if (data.isUsedUp()) {
            return record;
        }
        String name = records.memberName(record, into);
        Object held = records.allMembers(record).get(name);
        boolean isEmpty = isEmpty(held);
        if (held != null
                && !isEmpty
                && !(held instanceof Map || held instanceof ObjectNode)
                && (held instanceof JsonNode
                        || ObjectPaths.items(held) != null
                        || ClassUtil.isJDKClass(held.getClass())
                        || held instanceof Enum)) {
            throw EnrichmentData.noPlaceIn(sheet, into);
        }
        return withMember(record, name, with(held == null || isEmpty ? Map.of() : held, data));
    }

    /** Returns the record with a list of its matches, as maps, in place of any list that its member {@code into} holds. */
    Object withList(Sheet sheet, Object record, String into, List<FoundData> matches) throws JsonMappingException {
        String name = records.memberName(record, into);
        Object held = records.allMembers(record).get(name);
        if (!isEmpty(held) && ObjectPaths.items(held) == null) {
            throw EnrichmentData.noPlaceForList(sheet, into);
        }
        List<Object> list = new ArrayList<>(matches.size());
        for (FoundData match : matches) {
            list.add(with(Map.of(), match));
        }
        return withMember(record, name, list);
    }

    private static boolean isEmpty(@Nullable Object held) {
        return held == null || held instanceof NullNode || Optional.empty().equals(held);
    }

    /** Returns a copy of an object with another value for one member: of its class if that can hold the value, or a map. */
    Object withMember(Object record, String name, Object value) throws JsonMappingException {
        for (BeanPropertyDefinition property : settable(record)) {
            Object sameClass = property.getName().equals(name) ? copy(record, Map.of(property, value)) : null;
            if (sameClass != null) {
                return sameClass;
            }
        }
        Map<Object, @Nullable Object> members = records.allMembers(record);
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

    /**
     * Removes and returns the new collection or map for a field, to be set directly. The setter might fill the old
     * container, which the caller's bean still has.
     */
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
