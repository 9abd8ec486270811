package io.cacheport.format.common;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.NodePath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a record means that is one plain value, such as {@code "A"} in {@code ["A", "B"]}.
 *
 * @param own the field whose path is {@code .}, which takes the value
 * @param key the field that otherwise takes an item of a list, if the table has one key field
 * @param isNamed whether a field's path is {@code $name}, so that a record says something even with no value
 */
public record PlainRecords(@Nullable Field own, @Nullable Field key, boolean isNamed) {
    private static final PlainRecords NONE = new PlainRecords(null, null, false);

    /** Returns the meaning in a request. A plain value has no place for the data of enriching, and is no loader's answer. */
    public static PlainRecords of(RequestBuilder request) {
        Intent intent = request.intent();
        if (intent == Intent.ENRICH || intent == Intent.LOAD || intent == Intent.KEY) {
            return NONE;
        }
        Field own = fieldAt(request.names(), NodePath.SELF);
        boolean isNamed = fieldAt(request.names(), NodePath.OWN_NAME) != null;
        List<Field> keys = request.sheet().keyFields();
        boolean isList =
                own == null && keys.size() == 1 && !request.names().paths().containsKey(keys.get(0));
        return new PlainRecords(own, isList ? keys.get(0) : null, isNamed);
    }

    private static @Nullable Field fieldAt(FieldNames names, NodePath path) {
        FieldNames.Match match = names.paths().isEmpty() ? null : names.match(path.toString());
        return match != null && match.fit() == FieldNames.Fit.FROM ? match.field() : null;
    }

    /**
     * Whether a value is a record.
     *
     * @param followsObject whether an earlier record was an object, so that this is no list of keys
     */
    public boolean takes(boolean isNull, boolean isInList, boolean followsObject) {
        return isNull ? isNamed && !isInList : isNamed || fieldFor(isInList && !followsObject) != null;
    }

    /** Returns the field that takes the value, if any does. */
    public @Nullable Field fieldFor(boolean isInList) {
        return own != null ? own : isInList ? key : null;
    }
}
