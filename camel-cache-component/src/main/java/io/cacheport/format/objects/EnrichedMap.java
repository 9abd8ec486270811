package io.cacheport.format.objects;

import io.cacheport.format.common.EnrichedFields;
import io.cacheport.format.common.EnrichmentData;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.value.LazyMap;
import java.io.Serial;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A copy of a caller's map, followed by the data that was found for it. */
public final class EnrichedMap extends LazyMap<@Nullable Object, @Nullable Object> {
    @Serial
    private static final long serialVersionUID = 1;

    /** Each name, and then its value. */
    private final transient List<@Nullable Object> members;

    private final transient EnrichedFields fields;
    private final transient io.cacheport.table.Entry found;

    private EnrichedMap(List<@Nullable Object> members, EnrichedFields fields, io.cacheport.table.Entry found) {
        this.members = members;
        this.fields = fields;
        this.found = found;
    }

    /** Returns null if the record has a member that a field would overwrite, which is for {@link RecordCopier} to judge. */
    static @Nullable EnrichedMap of(Map<?, ?> record, EnrichmentData enrichment, io.cacheport.table.Entry found) {
        List<@Nullable Object> members = new ArrayList<>(2 * record.size());
        for (Entry<?, ?> member : record.entrySet()) {
            if (enrichment.named(members.size() / 2, String.valueOf(member.getKey())) != null) {
                return null;
            }
            members.add(member.getKey());
            members.add(member.getValue());
        }
        return new EnrichedMap(members, enrichment.fields(), found);
    }

    @Override
    protected @Nullable Object peek(@Nullable Object name) {
        for (int at = members.size() - 2; at >= 0; at -= 2) {
            if (Objects.equals(members.get(at), name)) {
                return members.get(at + 1);
            }
        }
        Field field = name instanceof String text ? fields.named(text) : null;
        return field != null && fields.nameOf(field).equals(name) && field.type() != FieldType.JSON
                ? found.value(field)
                : null;
    }

    @Override
    protected Map<@Nullable Object, @Nullable Object> make() {
        Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
        for (int at = 0; at < members.size(); at += 2) {
            copy.put(members.get(at), members.get(at + 1));
        }
        fields.putValues(found, field -> true, copy);
        return copy;
    }
}
