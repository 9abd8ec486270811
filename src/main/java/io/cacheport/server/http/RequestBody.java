package io.cacheport.server.http;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.camel.SpoolBody;
import io.cacheport.format.common.Body;
import io.cacheport.memory.Spool;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.apache.camel.util.IOHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The body of a request. It is received without a thread, so a slow sender holds nobody up, and into a private
 * temporary file if it is over a megabyte or other bodies have taken the heap that all of them share.
 */
final class RequestBody {
    private static final Logger LOG = LoggerFactory.getLogger(RequestBody.class);
    private static final int MOST_IN_HEAP = 1 << 20;
    static final int MOST_IN_HEAP_OF_ALL = 8 << 20;

    private final RoutingContext context;
    private final Semaphore sharedBytes;
    private final Executor disk;
    private final Promise<Void> received = Promise.promise();

    // The event loop has these until the body is received, and the operation's thread from then on.
    private Buffer pending = Buffer.buffer(0);
    private int bytesTaken;
    private long size;
    private boolean tooLarge;
    private boolean spilled;

    @GuardedBy("this")
    private @Nullable Spool file;

    @GuardedBy("this")
    private boolean discarded;

    RequestBody(RoutingContext context, Semaphore sharedBytes, Executor disk) {
        this.context = context;
        this.sharedBytes = sharedBytes;
        this.disk = disk;
    }

    /** Receives the body, or as little of it as shows that it is {@link #isTooLarge too large}. */
    Future<Void> receive(long limit) {
        HttpServerRequest request = context.request();
        String declared = request.getHeader("Content-Length");
        if (declared != null && Long.parseLong(declared) > limit) {
            giveUp();
            return received.future();
        }
        String encoding = request.getHeader("Content-Encoding");
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw new HttpRefusal(415, "The body is compressed; send it as it is, with no Content-Encoding");
        }
        if (context.response().closed()) {
            throw new HttpRefusal(400, "The body broke off"); // during the login check, so no end event will come
        }
        if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
            context.response().writeContinue();
        }
        request.handler(chunk -> take(chunk, limit))
                .exceptionHandler(broken -> received.tryFail(new HttpRefusal(400, "The body broke off")))
                .endHandler(end -> finish())
                .resume();
        return received.future();
    }

    private void take(Buffer chunk, long limit) {
        if (received.future().isComplete()) {
            return;
        }
        size += chunk.length();
        if (size > limit) {
            giveUp();
        } else if (pending.appendBuffer(chunk).length() <= MOST_IN_HEAP && sharedBytes.tryAcquire(chunk.length())) {
            bytesTaken += chunk.length();
        } else {
            context.request().pause();
            spill().onSuccess(done -> context.request().resume());
        }
    }

    private void giveUp() {
        tooLarge = true;
        size = 0;
        context.response().putHeader("Connection", "close"); // the rest may never come
        received.complete();
    }

    private void finish() {
        if (!spilled) {
            received.tryComplete();
        } else {
            spill().onSuccess(done -> received.tryComplete());
        }
    }

    private Future<Void> spill() {
        Buffer bytes = pending;
        int taken = bytesTaken;
        pending = Buffer.buffer(0);
        bytesTaken = 0;
        spilled = true;
        CompletableFuture<Void> written = CompletableFuture.runAsync(() -> append(bytes), disk)
                .whenComplete((done, failure) -> sharedBytes.release(taken));
        return Future.fromCompletionStage(written, context.vertx().getOrCreateContext())
                .onFailure(received::tryFail);
    }

    private synchronized void append(Buffer bytes) {
        try {
            if (!discarded) {
                file = file != null ? file : new Spool();
                file.output().write(bytes.getBytes());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isTooLarge() {
        return tooLarge;
    }

    /** Returns how many bytes there are to read, which is none if it is too large. */
    long size() {
        return size;
    }

    /** Returns the body for a Camel message: its bytes, or a stream of them. */
    synchronized Object content() {
        return file != null ? new SpoolBody(file) : pending.getBytes();
    }

    synchronized Body.Bytes bytes() {
        if (file != null) {
            Spool spooled = file;
            return new Body.Bytes(spooled::open, null);
        }
        byte[] content = pending.getBytes();
        return new Body.Bytes(() -> new ByteArrayInputStream(content), null);
    }

    synchronized void discard() {
        discarded = true;
        pending = Buffer.buffer(0);
        sharedBytes.release(bytesTaken);
        bytesTaken = 0;
        IOHelper.close(file, "the spool of an upload", LOG);
    }
}
