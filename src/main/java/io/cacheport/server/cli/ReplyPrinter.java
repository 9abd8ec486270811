package io.cacheport.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.cacheport.camel.Port;
import io.cacheport.memory.Spool;
import io.cacheport.server.Failure;
import io.cacheport.value.Json;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;

/** Shows replies: each as a table for a person, or as one line of JSON for a program. A document is shown as it is. */
final class ReplyPrinter {

    enum Print {
        TABLE,
        JSON,
        /** As the reply is, in its message's format. */
        OWN
    }

    /** A reply that can write itself. It may be far too large to hold as a string. */
    interface Printable {
        void writeTo(OutputStream out) throws IOException;
    }

    private final PrintStream out;
    private final Print print;
    private boolean first = true;

    ReplyPrinter(PrintStream out, Print print) {
        this.out = out;
        this.print = print;
    }

    void print(MessageFile message, boolean rejected, Printable reply) throws IOException {
        boolean document = message.port() == Port.READ && !rejected;
        boolean enriched = message.port() == Port.ENRICH && !rejected;
        if (print == Print.TABLE) {
            out.println((first ? "" : "\n") + ReplyTable.plain(message.toString()));
            viaFile(reply, document ? this::text : file -> ReplyTable.print(parser(file), out));
        } else if (print == Print.JSON && enriched) {
            viaFile(reply, this::oneLine);
        } else {
            reply.writeTo(out);
            if (!document && !enriched) {
                out.println();
            }
        }
        first = false;
        if (out.checkError()) {
            throw new Failure("Standard output can't be written");
        }
    }

    private interface FilePrinter {
        void read(Spool file) throws IOException;
    }

    private static void viaFile(Printable reply, FilePrinter reading) throws IOException {
        try (Spool file = new Spool()) {
            try (OutputStream buffered = new BufferedOutputStream(file.output())) {
                reply.writeTo(buffered);
            }
            reading.read(file);
        }
    }

    private static JsonParser parser(Spool file) throws IOException {
        return Json.FACTORY.createParser(file.open());
    }

    private void text(Spool file) throws IOException {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(file.open(), UTF_8))) {
            lines.lines().map(ReplyTable::plain).forEach(out::println);
        }
    }

    /** Enriched records keep the shape that they came in. Several lines of them become one array. */
    private void oneLine(Spool file) throws IOException {
        boolean several;
        try (JsonParser records = parser(file)) {
            several = records.nextToken() == JsonToken.START_OBJECT
                    && records.skipChildren().nextToken() != null;
        }
        try (JsonParser records = parser(file);
                JsonGenerator line = Json.FACTORY
                        .createGenerator((OutputStream) out)
                        .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
            if (several) {
                line.writeStartArray();
            }
            while (records.nextToken() != null) {
                Json.copy(records, line);
            }
            if (several) {
                line.writeEndArray();
            }
        }
        out.println();
    }
}
