package io.cacheport.server.http;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.memory.Reservation;
import io.cacheport.memory.Spool;
import io.cacheport.time.Clock;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.camel.util.IOHelper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the reply to one request, and gives back the heap that it had.
 *
 * <p>A long reply goes a piece at a time: a worker reads the piece, and the event loop asks for the next when the client
 * has taken it. So no thread ever waits for a client. The reply does still hold its heap, which other messages may be
 * waiting for. Once the client has kept it waiting for a second in all, the rest is therefore moved to a temporary file,
 * and sent from there at whatever pace the client likes.
 */
final class ReplyWriter {
    private static final Logger LOG = LoggerFactory.getLogger(ReplyWriter.class);
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int PIECE_BYTES = 128 << 10;

    private final RoutingContext request;
    private final Context eventLoop;
    private final Reservation reservation;
    private final Executor workers;
    private final Clock clock;

    @GuardedBy("this")
    private InputStream rest = InputStream.nullInputStream();

    @GuardedBy("this")
    private boolean inHeap = true;

    @GuardedBy("this")
    private boolean broken;

    /** Only the event loop uses this. */
    private long patienceLeft = PATIENCE_NANOS;

    /** Must be called on the request's event loop. */
    ReplyWriter(RoutingContext request, Reservation reservation, Executor workers, Clock clock) {
        this.clock = clock;
        this.request = request;
        this.eventLoop = request.vertx().getOrCreateContext();
        this.reservation = reservation;
        this.workers = workers;
    }

    synchronized void send(HttpReply reply) {
        if (!(reply.body() instanceof InputStream stream)) {
            reservation.close();
            eventLoop.runOnContext(now -> reply.sendTo(request.response()));
            return;
        }
        rest = stream;
        int status = reply.status();
        Map<String, String> headers = reply.headers();
        eventLoop.runOnContext(now -> {
            request.response().setStatusCode(status).setChunked(true);
            headers.forEach(request.response()::putHeader);
        });
        if (request.request().method().equals(HttpMethod.HEAD)) {
            release();
        }
        readPiece();
    }

    private synchronized void readPiece() {
        if (broken) {
            return;
        }
        try {
            byte[] piece = new byte[PIECE_BYTES];
            int length = rest.readNBytes(piece, 0, piece.length);
            if (length < PIECE_BYTES) {
                release();
            }
            Buffer filled = Buffer.buffer(length).appendBytes(piece, 0, length);
            eventLoop.runOnContext(now -> writePiece(filled));
        } catch (IOException | RuntimeException e) {
            cutOff(e);
        }
    }

    private void writePiece(Buffer piece) {
        if (piece.length() < PIECE_BYTES) {
            request.response().end(piece);
            return;
        }
        long start = clock.nanos();
        long timer = request.vertx()
                .setTimer(
                        Math.max(1, TimeUnit.NANOSECONDS.toMillis(patienceLeft)),
                        id -> workers.execute(this::moveToFile));
        request.response().write(piece).onComplete(written -> {
            request.vertx().cancelTimer(timer);
            patienceLeft -= clock.nanos() - start;
            workers.execute(written.succeeded() ? this::readPiece : this::release);
        });
    }

    private synchronized void moveToFile() {
        if (!inHeap) {
            return;
        }
        try (InputStream source = rest) {
            Spool spool = new Spool();
            rest = spool.openOnce();
            source.transferTo(spool.output());
            inHeap = false;
            reservation.close();
        } catch (IOException | RuntimeException e) {
            cutOff(e);
        }
    }

    /** Closing the connection is the only way left to tell the client that the reply is incomplete. */
    @GuardedBy("this")
    private void cutOff(Exception cause) {
        LOG.warn("The reply to {} is cut off: {}", request.normalizedPath(), cause.toString());
        request.request().connection().close();
        broken = true;
        release();
    }

    private synchronized void release() {
        IOHelper.close(rest);
        rest = InputStream.nullInputStream();
        inHeap = false;
        reservation.close();
    }
}
