package io.cacheport.camel.kafka;

import org.apache.camel.component.kafka.KafkaConstants;

/** The names of camel-kafka's headers. They differ between its versions, so they must not be compiled in. */
final class RecordHeaders {
    static final String TOPIC = named("TOPIC");
    static final String PARTITION = named("PARTITION");
    static final String OFFSET = named("OFFSET");
    static final String KEY = named("KEY");

    private RecordHeaders() {}

    private static String named(String constant) {
        try {
            return String.valueOf(KafkaConstants.class.getField(constant).get(null));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("camel-kafka has no header " + constant, e);
        }
    }
}
