package io.cacheport.camel.source;

import io.cacheport.camel.operation.RecordReader;
import io.cacheport.camel.operation.WholeEntries;
import io.cacheport.engine.Topic;
import io.cacheport.format.Format;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SourceSettings;
import io.cacheport.value.Words;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.component.kafka.KafkaConfiguration;
import org.apache.camel.component.kafka.KafkaEndpoint;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A source that is a topic. It takes the settings of its connections from the camel-kafka endpoint that its URI names. */
final class TopicSource implements Supplier<Topic> {
    /** These say where a consumer starts or how it shares a topic, and a table must have all of it. */
    private static final List<String> NOT_FOR_A_TABLE = List.of(
            "groupId",
            "groupInstanceId",
            "autoOffsetReset",
            "seekTo",
            "offsetRepository",
            "topicIsPattern",
            "isolationLevel");

    /** Each poll is a call and a commit, so it is larger than camel-kafka's default. */
    private static final int POLL_RECORDS = 4000;

    private final CamelContext context;
    private final SourceSettings source;
    private final UriSecrets secrets;
    private final WholeEntries records;

    /**
     * Takes a source. The endpoint is not resolved yet, as an application may still be setting its component up.
     *
     * @throws IllegalArgumentException if it has a setting that makes no sense for a topic
     */
    TopicSource(LoadContext loads, Sheet sheet, SourceSettings source, UriSecrets secrets) {
        this.context = loads.camel();
        this.source = source;
        this.secrets = secrets;
        this.records = new WholeEntries(new RecordReader(
                sheet,
                loads.mappers(),
                source.format() == null ? null : Words.constant(Format.class, source.format()),
                FormatOptions.at(source.records())));
        refuseIf(source.refresh() != null, "a topic is followed all the time; take out source.refresh");
        refuseIf(source.allowEmpty(), "a topic may always be empty; take out source.allowEmpty");
        refuseIf(source.maxDeletes() != null, "a topic's deletes are followed one by one; take out source.maxDeletes");
        refuseIf(
                source.charset() != null,
                "a topic's text is UTF-8; take out source.charset, and for another give a valueDeserializer");
        String uri = context.resolvePropertyPlaceholders(source.uri());
        refuseIf(uri.split("\\?", 2)[0].contains(","), "a table follows one topic; name only one");
        for (String option : NOT_FOR_A_TABLE) {
            refuseIf(
                    Pattern.compile("(?i)[?&]" + option + "=").matcher(uri).find(),
                    "the table reads all of the topic's committed records, and keeps its own offsets; take out the option "
                            + option);
        }
    }

    private static void refuseIf(boolean isFaulty, String mend) {
        if (isFaulty) {
            throw new IllegalArgumentException(mend);
        }
    }

    @Override
    public Topic get() {
        try {
            KafkaEndpoint endpoint = context.getEndpoint(source.uri(), KafkaEndpoint.class);
            return new KafkaTopic(endpoint, propertiesOf(endpoint), records, secrets);
        } catch (RuntimeException e) {
            Exception hidden = secrets.hideIn(e);
            throw new IllegalArgumentException(hidden.getMessage(), hidden);
        }
    }

    private static Properties propertiesOf(KafkaEndpoint endpoint) {
        KafkaConfiguration configuration = endpoint.getConfiguration();
        Properties properties = configuration.createConsumerProperties();
        properties.put(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                endpoint.getKafkaClientFactory().getBrokers(configuration));
        // The component's own settings are meant for the application's routes too, so these are overridden, not
        // refused.
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        properties.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
        properties.putIfAbsent(
                ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                String.valueOf(configuration.getConsumerRequestTimeoutMs()));
        properties.replace(
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG, ConsumerConfig.DEFAULT_MAX_POLL_RECORDS, POLL_RECORDS);
        // Kafka's deserialiser of strings would turn different invalid bytes into the same text.
        for (String side :
                List.of(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG)) {
            if (!properties.containsKey(side + ".encoding") && !properties.containsKey("deserializer.encoding")) {
                properties.replace(side, StringDeserializer.class.getName(), ByteArrayDeserializer.class.getName());
            }
        }
        endpoint.updateClassProperties(properties);
        return properties;
    }
}
