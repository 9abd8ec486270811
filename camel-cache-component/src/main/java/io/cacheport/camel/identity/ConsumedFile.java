package io.cacheport.camel.identity;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cacheport.value.Sha256;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Ordered;
import org.apache.camel.component.file.FileEndpoint;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.GenericFileOnCompletion;
import org.apache.camel.spi.ExceptionHandler;
import org.apache.camel.spi.Synchronization;
import org.apache.camel.spi.UnitOfWork;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;

/**
 * A file in its route. It takes the place of camel-file's own completion and runs that, as nothing else can learn whether
 * the file has been moved away: camel-file only logs a failed move. Whatever takes over completions, as {@code seda} does,
 * thus takes over the release too.
 *
 * <p>camel-file is optional, and only this class needs it.
 */
final class ConsumedFile implements Synchronization, Ordered {
    private final FileDeliveries files;
    private final GenericFileEndpoint<?> endpoint;
    private final GenericFile<?> file;
    private final GenericFileOnCompletion<?> completion;
    private final String name;
    private final PendingDelivery delivery;
    private volatile boolean hasTrouble;

    private ConsumedFile(
            FileDeliveries files,
            GenericFileEndpoint<?> endpoint,
            GenericFile<?> file,
            GenericFileOnCompletion<?> completion,
            String name) {
        this.files = files;
        this.endpoint = endpoint;
        this.file = file;
        this.completion = completion;
        this.name = name;
        this.delivery = files.begin(name);
        completion.setExceptionHandler(new Trouble(completion.getExceptionHandler()));
    }

    /** Returns the delivery of an exchange that has just come from a file's consumer, or else null. */
    static @Nullable Delivery deliveryOf(Exchange exchange, FileDeliveries files) {
        if (!(exchange.getFromEndpoint() instanceof GenericFileEndpoint<?> endpoint
                && exchange.getProperty(ExchangePropertyKey.FILE_EXCHANGE_FILE) instanceof GenericFile<?> file)) {
            return null;
        }
        String name = endpoint instanceof FileEndpoint local ? nameOf(local, file) : remoteNameOf(endpoint, file);
        if (name == null) {
            return Delivery.UNKNOWN;
        }
        UnitOfWork work = requireNonNull(exchange.getUnitOfWork());
        Exchange taker = new DefaultExchange(exchange.getContext());
        work.handoverSynchronization(taker, GenericFileOnCompletion.class::isInstance);
        List<Synchronization> taken = taker.getExchangeExtension().handoverCompletions();
        if (taken == null || taken.isEmpty()) {
            return null;
        }
        ConsumedFile consumed =
                new ConsumedFile(files, endpoint, file, (GenericFileOnCompletion<?>) taken.get(0), name);
        work.addSynchronization(consumed);
        taken.subList(1, taken.size()).forEach(work::addSynchronization);
        return consumed.delivery;
    }

    /** The path starts in the consumer's folder, so that it is the same whatever the working folder is. */
    private static String nameOf(FileEndpoint endpoint, GenericFile<?> file) {
        String path = pathBeforePreMove(file);
        String folder = endpoint.getFile().getAbsolutePath();
        return nameOf(
                endpoint.getEndpointBaseUri(), path.startsWith(folder) ? path.substring(folder.length()) : path, file);
    }

    /**
     * FTP lists times to the minute, SFTP to the second, and {@code useList=false} knows neither time nor size. So the content
     * counts too, unless it is streamed. Returns null if nothing would tell the file from a changed one.
     */
    private static @Nullable String remoteNameOf(GenericFileEndpoint<?> endpoint, GenericFile<?> file) {
        String content = digestOf(file.getBody());
        String consumer = endpoint.getEndpointBaseUri().replaceFirst("//.*@", "//");
        return content.isEmpty() && file.getLastModified() <= 0
                ? null
                : nameOf(consumer, pathBeforePreMove(file), file) + "\n" + content;
    }

    /** Databases keep a hash of this, so its spelling must never change. */
    private static String nameOf(String consumer, String path, GenericFile<?> file) {
        return consumer + "\n" + path + "\n" + file.getFileLength() + " " + file.getLastModified();
    }

    private static String pathBeforePreMove(GenericFile<?> file) {
        return requireNonNullElse(file.getCopyFromAbsoluteFilePath(), file.getAbsoluteFilePath());
    }

    private static String digestOf(@Nullable Object download) {
        try {
            if (download instanceof byte[] bytes) {
                return Sha256.of(new ByteArrayInputStream(bytes));
            }
            return download instanceof File local ? Sha256.of(new FileInputStream(local)) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void onComplete(Exchange exchange) {
        files.end(name, () -> {
            // camel-file asks again whether the exchange has failed, which an earlier completion may have changed.
            boolean hasSucceeded = !exchange.isFailed();
            completion.onComplete(exchange);
            if (hasSucceeded && isGone()) {
                delivery.done();
            }
        });
    }

    @Override
    public void onFailure(Exchange exchange) {
        completion.onFailure(exchange);
    }

    /** Whether the file has been moved away or deleted, now that its route has succeeded. By default, FTP does neither. */
    private boolean isGone() {
        boolean isLocal = endpoint instanceof FileEndpoint;
        if (hasTrouble || endpoint.getProcessStrategy() != null) {
            // The trouble may have been with a marker file, and nobody knows what the application's own strategy does.
            return isLocal && !new File(file.getAbsoluteFilePath()).exists();
        }
        return !endpoint.isNoop()
                && (isLocal || endpoint.isDelete() || endpoint.getMove() != null || endpoint.getPreMove() != null);
    }

    /** camel-file's completion was added first, and so ran after all others that have no order. */
    @Override
    public int getOrder() {
        return 1;
    }

    /** Takes note of what camel-file's completion fails at, and passes it on. */
    private final class Trouble implements ExceptionHandler {
        private final ExceptionHandler usual;

        Trouble(ExceptionHandler usual) {
            this.usual = usual;
        }

        @Override
        public void handleException(Throwable exception) {
            hasTrouble = true;
            usual.handleException(exception);
        }

        @Override
        public void handleException(@Nullable String message, Throwable exception) {
            hasTrouble = true;
            usual.handleException(message, exception);
        }

        @Override
        public void handleException(@Nullable String message, @Nullable Exchange exchange, Throwable exception) {
            hasTrouble = true;
            usual.handleException(message, exchange, exception);
        }
    }
}
