package io.cacheport.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.cacheport.sheet.Json;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.RequestBuilder;
import java.io.IOException;
import java.time.temporal.Temporal;

/** Reads messages that are Java objects: a map, a record or a bean, or a list of those. */
public final class JavaObjects {
    private final ObjectMapper mapper;

    /** Sees objects as this mapper does, with their annotations and the application's modules. */
    public JavaObjects(ObjectMapper mapper) {
        this.mapper = mapper.copy()
                .registerModule(new SimpleModule().addSerializer(Temporal.class, ToStringSerializer.instance))
                .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
    }

    /**
     * Reads a request.
     *
     * @throws Rejection for anything that is wrong with the objects
     */
    public Request read(Sheet sheet, Object body, RequestBuilder.Intent intent) throws IOException {
        RequestBuilder request = new RequestBuilder(sheet, intent);
        try (JsonParser parser = Json.FACTORY.createParser(mapper.writeValueAsBytes(body))) {
            new JsonEntries(sheet, parser, request, intent).readAll();
        } catch (JsonProcessingException e) {
            throw request.reject(Code.MALFORMED, "the body can't be read as entries: " + Json.complaint(e));
        }
        return request.build();
    }
}
