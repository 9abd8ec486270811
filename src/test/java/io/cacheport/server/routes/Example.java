package io.cacheport.server.routes;

import io.cacheport.camel.SheetFiles;
import io.cacheport.server.Server;
import io.cacheport.server.Servers;
import io.cacheport.sheet.Sheet;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.camel.ProducerTemplate;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A server that runs one folder of routes/, as {@code serve FOLDER --routes FOLDER} does. */
final class Example implements AutoCloseable {
    final Server server;
    final ProducerTemplate template;

    /** The settings stand for the variables that a user would set. */
    Example(String name, Path data, Map<String, String> settings, Sheet... instead) throws Exception {
        this(
                folder(name),
                data,
                settings,
                instead.length > 0 ? List.of(instead) : SheetFiles.read(List.of(folder(name))));
    }

    Example(Path routes, Path data, Map<String, String> settings, List<Sheet> sheets) throws Exception {
        settings.forEach(System::setProperty);
        try {
            server = Servers.start(data, sheets, "--routes=" + routes);
        } finally {
            settings.keySet().forEach(System::clearProperty);
        }
        template = server.context().createProducerTemplate();
    }

    static Path folder(String name) {
        return Path.of("../routes", name);
    }

    static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(25));
    }

    /** Turns single quotes into double ones, so that JSON in a test can be read. */
    static String json(String text) {
        return text.replace('\'', '"');
    }

    /** Sends single-quoted JSON to {@code NAME:PORT}, and returns the reply in the same form. */
    String ask(String port, String message) {
        return template.requestBody("cache:" + port, json(message), String.class)
                .replace('"', '\'');
    }

    long size(String cache) {
        return server.caches().cache(cache).size().entries();
    }

    @Override
    public void close() {
        server.close();
    }
}
