package io.cacheport.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cacheport.camel.Port;
import io.cacheport.server.Failure;
import io.cacheport.server.ServeOptions;
import io.cacheport.server.Server;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.Queues;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.Clock;
import io.cacheport.value.Json;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.camel.util.FileUtil;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "demo",
        description = "Starts a server, sends it the sample messages over JMS, and shows what comes out.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class Demo implements Callable<Integer> {
    private static final long PATIENCE_MILLIS = 30_000;

    private record Scene(String title, String cache, Port to, String file, Port from) {}

    private static final List<Scene> SCENES = List.of(
            new Scene("A key with data is added", "prices", Port.INPUT, "add.json", Port.OUTPUT),
            new Scene(
                    "An update keeps the fields that it leaves out", "prices", Port.INPUT, "update.json", Port.OUTPUT),
            new Scene("A key alone, or a part of it, is looked up", "prices", Port.INPUT, "lookup.json", Port.OUTPUT),
            new Scene("A delete gives the entry as it stood", "prices", Port.DELETE, "delete.json", Port.OUTPUT),
            new Scene(
                    "A bad message goes to the error port, untouched",
                    "prices",
                    Port.INPUT,
                    "misspelt.json",
                    Port.ERROR),
            new Scene("All that the cache holds now", "prices", Port.LOOKUP, "all.json", Port.OUTPUT),
            new Scene("Computed fields keep a running total", "totals", Port.INPUT, "amounts.jsonl", Port.OUTPUT));

    @ParentCommand
    private Main main;

    @Override
    public Integer call() throws Exception {
        List<Sheet> sheets = List.of(Sheet.parse(example("prices.json")), Sheet.parse(example("totals.json")));
        Path data = Files.createTempDirectory("cacheport-demo-");
        ServeOptions options = ServeOptions.parse("--jms-port=0", "--http-port=0", "--data=" + data);
        try (Server server = new Server(sheets, options);
                BrokerClient broker = new BrokerClient(server.brokerUrl(), Clock.SYSTEM);
                JMSContext jms = broker.connectionFactory().createContext()) {
            main.out.println("The caches prices and totals are behind a broker at " + server.brokerUrl());
            for (Scene scene : SCENES) {
                show(scene, jms);
            }
        } finally {
            FileUtil.removeDir(data.toFile());
        }
        main.out.println("\nTo keep such a server running: ./cacheport serve cps-schemas/examples");
        return Main.OK;
    }

    private void show(Scene scene, JMSContext jms) throws IOException, JMSException {
        String to = Queues.of(scene.cache(), scene.to());
        String from = Queues.of(scene.cache(), scene.from());
        String request = example("messages/" + scene.file());
        main.out.println("\n" + (SCENES.indexOf(scene) + 1) + ". " + scene.title());
        main.out.print("To " + to + "\n" + request.indent(2));
        jms.createProducer().send(jms.createQueue(to), request);
        try (JMSConsumer consumer = jms.createConsumer(jms.createQueue(from))) {
            Message message = consumer.receive(PATIENCE_MILLIS);
            if (message == null) {
                throw new Failure("Nothing came from " + from);
            }
            main.out.println("From " + from);
            if (scene.from() == Port.ERROR) {
                main.out.print(message.getBody(String.class).indent(2));
                main.out.println("  cacheErrorCode  " + message.getStringProperty("cacheErrorCode"));
                main.out.println("  cacheError      " + message.getStringProperty("cacheError"));
            } else {
                ReplyTable.print(Json.FACTORY.createParser(message.getBody(String.class)), main.out);
            }
        }
        main.out.flush();
    }

    private static String example(String name) throws IOException {
        try (InputStream in =
                requireNonNull(Demo.class.getResourceAsStream("/io/cacheport/server/examples/" + name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
