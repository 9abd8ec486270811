package io.cacheport.camel.operation;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.cacheport.format.objects.JavaObjects;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAmount;
import org.apache.camel.CamelContext;
import org.apache.camel.component.jackson.JacksonDataFormat;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/** What reads and writes an application's Java objects. Each is made on first use, as many applications send only text. */
public final class ObjectMappers {
    private final CamelContext context;
    private volatile @Nullable ObjectMapper applicationMapper;
    private volatile @Nullable ObjectMapper documentMapper;
    private volatile @Nullable JavaObjects javaObjects;

    public ObjectMappers(CamelContext context) {
        this.context = context;
    }

    public JavaObjects javaObjects() {
        JavaObjects reader = javaObjects;
        if (reader == null) {
            reader = new JavaObjects(applicationMapper());
            javaObjects = reader;
        }
        return reader;
    }

    /** Turns the records and beans of a document into maps, and its Java objects into JSON. */
    ObjectMapper documentMapper() {
        ObjectMapper mapper = documentMapper;
        if (mapper == null) {
            mapper = applicationMapper()
                    .copy()
                    .registerModule(new SimpleModule()
                            .addSerializer(Temporal.class, ToStringSerializer.instance)
                            .addSerializer(TemporalAmount.class, ToStringSerializer.instance))
                    .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
            documentMapper = mapper;
        }
        return mapper;
    }

    /** Returns the application's own mapper if it has one, as Camel Jackson finds it. */
    private ObjectMapper applicationMapper() {
        ObjectMapper mapper = applicationMapper;
        if (mapper == null) {
            JacksonDataFormat jackson = new JacksonDataFormat();
            jackson.setCamelContext(context);
            jackson.setAutoDiscoverObjectMapper(true);
            ServiceHelper.startService(jackson);
            mapper = jackson.getObjectMapper();
            applicationMapper = mapper;
        }
        return mapper;
    }
}
