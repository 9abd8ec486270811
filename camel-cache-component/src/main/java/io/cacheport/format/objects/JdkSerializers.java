package io.cacheport.format.objects;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.ser.Serializers;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.value.Json;
import java.io.IOException;
import java.io.Reader;
import java.sql.Clob;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Stream;
import javax.xml.datatype.XMLGregorianCalendar;
import org.jspecify.annotations.Nullable;

/** Spells the JDK's dates and wrappers as fields read them, whatever modules and date formats a mapper has. */
final class JdkSerializers extends Serializers.Base {
    private static final List<Class<?>> SPELLED_HERE = List.of(
            Date.class,
            Calendar.class,
            Clob.class,
            SQLXML.class,
            java.sql.Array.class,
            Optional.class,
            OptionalInt.class,
            OptionalLong.class,
            OptionalDouble.class);

    @Override
    public @Nullable JsonSerializer<?> findSerializer(SerializationConfig config, JavaType type, BeanDescription bean) {
        boolean isoText = (type.getRawClass().getPackageName().equals("java.time") && !type.isEnumType())
                || type.isTypeOrSubTypeOf(XMLGregorianCalendar.class)
                || type.isTypeOrSubTypeOf(Time.class);
        if (Stream.<Class<?>>iterate(type.getRawClass(), Objects::nonNull, Class::getSuperclass)
                .anyMatch(each -> each.getName().equals("org.postgresql.util.PGobject"))) {
            return new DriversText();
        }
        if (isoText) {
            return ToStringSerializer.instance;
        }
        return SPELLED_HERE.stream().anyMatch(type::isTypeOrSubTypeOf) ? new Spelling() : null;
    }

    private static final class Spelling extends JsonSerializer<Object> {
        @Override
        public void serialize(Object value, JsonGenerator json, SerializerProvider provider) throws IOException {
            if (value instanceof Clob clob) {
                try (Reader text = clob.getCharacterStream()) {
                    json.writeString(text, -1);
                } catch (SQLException e) {
                    throw new IOException(e);
                }
            } else if (value instanceof SQLXML xml) {
                try {
                    json.writeString(xml.getString());
                } catch (SQLException e) {
                    throw new IOException(e);
                }
            } else if (value instanceof java.sql.Array array) {
                try {
                    provider.defaultSerializeValue(array.getArray(), json);
                } catch (SQLException e) {
                    throw new IOException(e);
                }
            } else {
                provider.defaultSerializeValue(plain(value, isFor(FieldType.DATE, json, provider)), json);
            }
        }
    }

    /** PostgreSQL's driver gives {@code json}, {@code inet} and the like as their text in a wrapper. */
    private static final class DriversText extends JsonSerializer<Object> {
        @Override
        public void serialize(Object value, JsonGenerator json, SerializerProvider provider) throws IOException {
            if (isFor(FieldType.JSON, json, provider)) {
                provider.defaultSerializeValue(Json.toJava(value.toString()), json);
            } else {
                json.writeString(value.toString());
            }
        }
    }

    /** Whether the value under way is an entry's own, for a field of a type. */
    private static boolean isFor(FieldType type, JsonGenerator json, SerializerProvider provider) {
        JsonStreamContext place = json.getOutputContext();
        if (provider.getAttribute(FieldNames.class) instanceof FieldNames names
                && place.inObject()
                && place.getParent().inRoot()) {
            FieldNames.Match match = names.match(place.getCurrentName());
            return match != null && match.field().type() == type;
        }
        return false;
    }

    @SuppressWarnings("JavaUtilDate") // it is what the caller has
    static @Nullable Object plain(Object value, boolean forDate) {
        if (value instanceof java.sql.Date day) {
            return day.toLocalDate();
        }
        if (value instanceof Date date) {
            Instant instant =
                    date instanceof Timestamp exact ? exact.toInstant() : Instant.ofEpochMilli(date.getTime());
            return forDate ? dayStartingAt(instant, ZoneId.systemDefault()) : instant;
        }
        if (value instanceof Calendar calendar) {
            return forDate
                    ? LocalDate.ofInstant(
                            calendar.toInstant(), calendar.getTimeZone().toZoneId())
                    : calendar.toInstant();
        }
        if (value instanceof OptionalInt number) {
            return number.isPresent() ? number.getAsInt() : null;
        }
        if (value instanceof OptionalLong number) {
            return number.isPresent() ? number.getAsLong() : null;
        }
        if (value instanceof OptionalDouble number) {
            return number.isPresent() ? number.getAsDouble() : null;
        }
        return value instanceof Optional<?> optional ? optional.orElse(null) : value;
    }

    /**
     * Returns the date if the instant is a midnight. Any other instant falls on different days in different zones, so
     * it stays an instant, which the field refuses.
     */
    static Object dayStartingAt(Instant instant, ZoneId local) {
        return Stream.of(local, ZoneOffset.UTC)
                .filter(zone -> LocalDate.ofInstant(instant, zone)
                        .atStartOfDay(zone)
                        .toInstant()
                        .equals(instant))
                .<Object>map(zone -> LocalDate.ofInstant(instant, zone))
                .findFirst()
                .orElse(instant);
    }
}
