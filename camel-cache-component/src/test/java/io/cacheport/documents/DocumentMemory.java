package io.cacheport.documents;

import io.cacheport.camel.CacheComponent;
import io.cacheport.sheet.Sheet;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;

/**
 * Prints the most heap that is live while a JSON list of 200 MB is saved and read through Camel. It collects garbage
 * every few milliseconds, so that only what is still needed counts. See docs/documents.md for how to run it.
 */
public final class DocumentMemory {
    private static final int BYTES = 200_000_000;

    private DocumentMemory() {}

    public static void main(String[] arguments) throws Exception {
        Path file = Files.createTempFile("document", ".json");
        CamelContext context = new DefaultCamelContext();
        try {
            Files.writeString(file, list());
            context.addComponent(
                    "cache", new CacheComponent().addSheet(Sheet.parse("{\"name\":\"big\",\"kind\":\"documents\"}")));
            context.start();
            ProducerTemplate template = context.createProducerTemplate();
            long idle = live();
            for (String form : List.of("file", "bytes", "text", "wide text")) {
                report("save " + form, idle, () -> template.requestBody("cache:big:save?key=k", body(form, file)));
                report("read " + form, idle, () -> template.requestBody("cache:big:read?key=k", ""));
                template.sendBody("cache:big:clear", "");
            }
        } finally {
            context.stop();
            Files.delete(file);
        }
    }

    private static String list() {
        return "[" + ("\"" + "x".repeat(97) + "\",").repeat(BYTES / 100) + "0]";
    }

    private static Object body(String form, Path file) throws Exception {
        return switch (form) {
            case "file" -> file;
            case "bytes" -> Files.readAllBytes(file);
            case "text" -> Files.readString(file);
            default -> Files.readString(file).concat("€");
        };
    }

    private static void report(String step, long idle, Callable<Object> work) throws Exception {
        FutureTask<Object> task = new FutureTask<>(work);
        new Thread(task).start();
        long most = 0;
        while (!task.isDone()) {
            most = Math.max(most, live());
            LockSupport.parkNanos(2_000_000);
        }
        most = Math.max(most, live());
        task.get();
        System.out.printf(
                "%-15s %4d MB, %.1f times the document%n",
                step, (most - idle) / 1_000_000, (most - idle) / (double) BYTES);
    }

    private static long live() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
