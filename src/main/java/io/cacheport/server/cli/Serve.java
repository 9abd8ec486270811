package io.cacheport.server.cli;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.server.ServeOptions;
import io.cacheport.server.Server;
import io.cacheport.time.Clock;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "serve",
        description = "Runs caches behind a broker and HTTP until Ctrl-C.",
        footer = "%nEach option can also be a variable: --jms-port is CACHEPORT_JMS_PORT.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class Serve implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Parameters(
            arity = "1..*",
            paramLabel = "SHEET_OR_DIR",
            description = "Property sheets, or folders of them. Their changes are followed.")
    private List<Path> sheets;

    @Mixin
    private ServeOptions options;

    private final CountDownLatch stopAsked = new CountDownLatch(1);
    private final CompletableFuture<Integer> status = new CompletableFuture<>();

    @GuardedBy("stopAsked")
    private boolean starting = true;

    @Override
    public Integer call() {
        Thread serving = Thread.currentThread();
        Thread hook = new Thread(() -> stop(serving), "Stop");
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            status.complete(serve());
        } finally {
            status.complete(Main.FAULT);
            if (stopAsked.getCount() > 0) {
                Runtime.getRuntime().removeShutdownHook(hook);
            }
        }
        return status.join();
    }

    private int serve() {
        try (Watchdog watchdog = new Watchdog(main.err);
                Server server = Server.following(sheets, options, Clock.SYSTEM, watchdog::beforeHaltForHeap)) {
            synchronized (stopAsked) {
                starting = false;
            }
            server.describe().forEach(main.err::println);
            main.err.println("Ready; Ctrl-C stops");
            while (!stopAsked.await(250, TimeUnit.MILLISECONDS)) {
                watchdog.checkStore(server.caches());
            }
        } catch (InterruptedException e) {
            main.err.println("Stopped before it was ready");
            return Main.OK;
        } catch (Exception e) {
            return main.failed(e);
        }
        main.err.println("Stopped");
        return Main.OK;
    }

    /** Runs on Ctrl-C or SIGTERM. Only a halt can give the process a status of our own from here. */
    private void stop(Thread serving) {
        synchronized (stopAsked) {
            stopAsked.countDown();
            if (starting) {
                serving.interrupt();
            }
        }
        Runtime.getRuntime().halt(status.join());
    }
}
