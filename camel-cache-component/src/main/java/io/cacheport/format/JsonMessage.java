package io.cacheport.format;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.cacheport.sheet.Json;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Request;
import io.cacheport.table.RequestBuilder;
import io.cacheport.table.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message in JSON or JSON Lines. */
final class JsonMessage implements Message {
    private final Sheet sheet;
    private final Body body;

    JsonMessage(Sheet sheet, Body body) {
        this.sheet = sheet;
        this.body = body;
    }

    @Override
    public Request read(RequestBuilder.Intent intent) throws IOException {
        RequestBuilder request = new RequestBuilder(sheet, intent);
        try (Reader reader = body.reader();
                JsonParser parser = Json.FACTORY.createParser(reader)) {
            new JsonEntries(sheet, parser, request, intent).readAll();
        } catch (StreamConstraintsException e) {
            throw request.reject(
                    Code.TOO_LARGE,
                    "the message is nested more than 100 deep, or has a number of more than 1,000 digits or an endless name");
        } catch (JsonProcessingException e) {
            throw request.reject(
                    Code.MALFORMED, "the message is not JSON" + at(e.getLocation()) + ": " + Json.complaint(e));
        } catch (CharacterCodingException e) {
            throw request.reject(Code.MALFORMED, "the message is not in its charset");
        }
        return request.build();
    }

    static String at(@Nullable JsonLocation location) {
        return location == null || location.getLineNr() < 1
                ? ""
                : " at line " + location.getLineNr() + ", column " + location.getColumnNr();
    }

    @Override
    public String reply(List<Row> rows) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream(128);
        JsonRows.write(sheet, rows, out);
        return out.toString(StandardCharsets.UTF_8);
    }

    @Override
    public String rejection(List<Fault> faults) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        JsonRows.writeFaults(faults, out);
        return out.toString(StandardCharsets.UTF_8);
    }
}
