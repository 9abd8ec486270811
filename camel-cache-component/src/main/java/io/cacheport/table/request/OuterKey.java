package io.cacheport.table.request;

import io.cacheport.sheet.Field;
import java.util.List;

/** A key that travels beside a message, as the key of a Kafka record does. */
public interface OuterKey {
    /** Gives the entry under way those of the key fields that it lacks which this key has, or notes a fault. */
    void complete(RequestBuilder request, List<Field> lacking);
}
