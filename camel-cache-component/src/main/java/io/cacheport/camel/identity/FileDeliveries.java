package io.cacheport.camel.identity;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.jspecify.annotations.Nullable;

/** Recognises the files of the consumers for folders, FTP, FTPS and SFTP. It does not need camel-file until it meets one. */
final class FileDeliveries implements DeliveryResolver {
    private final PendingDeliveries deliveries = new PendingDeliveries();

    /** The files that are being moved away and released, by name. */
    private final Map<String, CompletableFuture<?>> ending = new ConcurrentHashMap<>();

    @Override
    public @Nullable Delivery of(Exchange exchange) {
        return exchange.getProperty(ExchangePropertyKey.FILE_EXCHANGE_FILE) != null
                        && DeliveryResolver.isInRouteOfItsConsumer(exchange)
                ? ConsumedFile.deliveryOf(exchange, this)
                : null;
    }

    /**
     * Returns the delivery of a file. Behind {@code seda}, the consumer can find the same file again between the move of the
     * earlier one and the release of its ids, so this waits for that release.
     */
    PendingDelivery begin(String name) {
        CompletableFuture<?> earlier = ending.get(name);
        if (earlier != null) {
            earlier.join();
        }
        return deliveries.begin(name);
    }

    /** Runs what moves a file away and releases its ids. */
    void end(String name, Runnable moveAndRelease) {
        CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
        var unused = ending.put(name, ended);
        try {
            moveAndRelease.run();
        } finally {
            ending.remove(name, ended);
            ended.complete(null);
        }
    }
}
