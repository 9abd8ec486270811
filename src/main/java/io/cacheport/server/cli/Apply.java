package io.cacheport.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.CacheReply;
import io.cacheport.camel.Port;
import io.cacheport.camel.TransportContext;
import io.cacheport.memory.Reservation;
import io.cacheport.server.Failure;
import io.cacheport.server.port.PortClient;
import io.cacheport.server.port.PortResult;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.impl.DefaultCamelContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "apply", description = "Runs each file as one message through a fresh cache, with no broker.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class Apply extends MessageCommand {
    @Parameters(index = "0", paramLabel = "SHEET", description = "The cache's property sheet.")
    private Path sheetFile;

    @Override
    public Integer call() throws Exception {
        Sheet sheet = Sheet.read(sheetFile).inMemory();
        List<MessageFile> messages = messages(Port.takingMessages(sheet.kind()));
        ReplyPrinter printer = printer();
        CamelContext context = new DefaultCamelContext();
        context.addComponent("cache", new CacheComponent().addSheet(sheet));
        try {
            context.start();
            PortClient client = new PortClient(context, Clock.SYSTEM);
            boolean allTaken = true;
            for (MessageFile message : messages) {
                allTaken &= apply(client, sheet, message, printer);
            }
            return allTaken ? Main.OK : Main.REJECTED;
        } finally {
            context.stop();
        }
    }

    private boolean apply(PortClient client, Sheet sheet, MessageFile message, ReplyPrinter printer)
            throws IOException {
        // Typed rows are written out one by one, where a reply in text would be held whole.
        boolean givesRows = sheet.kind() == Sheet.Kind.TABLE
                && !keepsFormat()
                && List.of(Port.INPUT, Port.LOOKUP, Port.DELETE, Port.PUT).contains(message.port());
        String parameters = keepsFormat() ? "" : "?replyFormat=json&typedReply=" + givesRows;
        try (Reservation reservation = client.newReservation()) {
            PortResult result;
            try (Progress progress = progress(message);
                    InputStream body = progress.open()) {
                result = client.send(
                        sheet.name(), message.port(), parameters, new TransportContext(reservation), request -> {
                            request.setBody(body);
                            request.setHeader(Exchange.CONTENT_TYPE, message.contentType(charset));
                            request.setHeader(CacheConstants.KEY, key);
                            options(message).forEach((option, value) -> request.setHeader(option.header(), value));
                        });
            }
            if (result instanceof PortResult.Failed failed) {
                throw new Failure(message + ": " + Failure.explain(failed.exception()), failed.exception());
            }
            if (result instanceof PortResult.Rejected rejected) {
                printer.print(message, true, out -> write(rejected.rows(), out));
                return false;
            }
            printer.print(message, false, out -> write(((PortResult.Answered) result).body(), out));
            return true;
        }
    }

    private static void write(@Nullable Object reply, OutputStream out) throws IOException {
        if (reply instanceof CacheReply rows) {
            rows.writeJson(out);
        } else if (reply instanceof InputStream stream) {
            try (stream) {
                stream.transferTo(out);
            }
        } else {
            out.write(
                    reply instanceof byte[] bytes
                            ? bytes
                            : String.valueOf(reply).getBytes(UTF_8));
        }
    }
}
