package io.cacheport.sheet;

import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import io.cacheport.formula.Operand;
import io.cacheport.value.CaseFolding;
import io.cacheport.value.Dates;
import io.cacheport.value.NodePath;
import io.cacheport.value.Text;
import io.cacheport.value.TimeFormat;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One field of a table. */
public final class Field {
    private final int position;
    private final String name;
    private final SerializableString jsonName;
    private final byte[] jsonMember;
    private final FieldType type;
    private final boolean key;
    private final TimeFormat format;
    private final @Nullable String compute;
    private final @Nullable NodePath from;
    private final @Nullable CaseFolding folding;
    private final @Nullable String ifEmpty;
    private final boolean optional;

    Field(
            int position,
            String name,
            FieldType type,
            boolean key,
            TimeFormat format,
            @Nullable String compute,
            @Nullable NodePath from,
            @Nullable CaseFolding folding,
            @Nullable String ifEmpty,
            boolean optional) {
        this.position = position;
        this.name = name;
        this.jsonName = new SerializedString(name);
        this.jsonMember = ('"' + new String(jsonName.asQuotedChars()) + "\":").getBytes(StandardCharsets.UTF_8);
        this.type = type;
        this.key = key;
        this.format = format;
        this.compute = compute;
        this.from = from;
        this.folding = folding;
        this.ifEmpty = ifEmpty;
        this.optional = optional;
    }

    /** Returns the field's place in its sheet, from 0. */
    public int position() {
        return position;
    }

    /** Returns the name as the sheet spells it. */
    public String name() {
        return name;
    }

    /** Whether a name is the field's, whatever its letter case and surrounding spaces. */
    boolean isNamed(String other) {
        return Words.fold(name).equals(Words.fold(other));
    }

    /** Returns the name in the form that a JSON parser matches fastest. */
    public SerializableString jsonName() {
        return jsonName;
    }

    /** Returns {@code "name":} in UTF-8, for writers that copy it again and again. The array must not be changed. */
    public byte[] jsonMember() {
        return jsonMember;
    }

    /** Returns the type of the field's values. */
    public FieldType type() {
        return type;
    }

    /** Whether the field is part of the key. */
    public boolean isKey() {
        return key;
    }

    /** Returns the expression that computes the field, if it has one. */
    public @Nullable String compute() {
        return compute;
    }

    /** Returns the other name or path that gives the field, if it has one. */
    public @Nullable NodePath from() {
        return from;
    }

    /** Whether it is a key field whose text is compared without regard to case. */
    public boolean ignoresCase() {
        return folding != null;
    }

    /** Returns how the field ignores case, if it does. */
    public @Nullable CaseFolding folding() {
        return folding;
    }

    /** Returns the value to store where a row leaves this key field empty, or null if the sheet gives none. */
    public @Nullable String ifEmpty() {
        return ifEmpty;
    }

    /** Whether a table may lack this field, because the field is optional or computed. */
    public boolean mayBeAbsent() {
        return optional || compute != null;
    }

    /** Whether ASCII text is certainly in stored form already, so that {@link #read} would return it unchanged. */
    public boolean isStoredForm(byte[] ascii, int start, int end) {
        return type == FieldType.STRING
                ? !key || (end > start && ascii[start] > ' ')
                : type.isStoredForm(ascii, start, end);
    }

    /**
     * Reads a value as a message spells it.
     *
     * @return the text to store, or null if the value counts as not given
     * @throws ValueException if the value does not fit
     */
    public @Nullable String read(String text) {
        if (type == FieldType.STRING) {
            if (key && text.isBlank()) {
                throw ValueException.invalid("is a key field, so it must not be blank");
            }
            return whole(text);
        }
        if (text.isBlank()) {
            return null;
        }
        if (type == FieldType.DATE) {
            String day = format.truncates() ? Dates.dayOfTimestamp(text, format) : null;
            return day != null ? day : Dates.date(text, format);
        }
        if (type == FieldType.TIMESTAMP) {
            return Dates.timestamp(text, format);
        }
        if (type == FieldType.JSON) {
            String json = whole(type.read(text));
            return json.equals("null") ? null : json;
        }
        return type.read(text);
    }

    /** Returns the day that a timestamp looks up in a date key, or null if the text is to be {@link #read} as usual. */
    public @Nullable String dayLookedUpBy(String text) {
        return type == FieldType.DATE && key && format.hasZone() && !format.truncates()
                ? Dates.dayOfTimestamp(text, format)
                : null;
    }

    /** Describes the field to formulas, in which every number is exact and JSON is text. */
    Operand operand() {
        Function<String, Object> toValue =
                type.isNumber() ? BigDecimal::new : type == FieldType.JSON ? text -> text : type::toJava;
        return new Operand(position, name, compute != null, type == FieldType.DECIMAL, toValue, this::read);
    }

    private static String whole(String text) {
        if (!Text.isWhole(text)) {
            throw ValueException.expected("text with no half of a surrogate pair", text);
        }
        return text;
    }

    @Override
    public String toString() {
        return name;
    }
}
