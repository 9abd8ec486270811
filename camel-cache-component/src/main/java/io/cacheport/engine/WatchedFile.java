package io.cacheport.engine;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.format.common.Packing;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a file has changed and come to rest. Nothing shows whether a program still has the file open, so rest
 * means a second without a change. That is measured by this server's clock, as the file's times may be a file server's,
 * which can be far off.
 *
 * <p>A file at rest that is {@linkplain Renames known} to have been renamed into place is finished. Any other file may
 * have a writer that has paused, nearly always in the middle of a line. So a file that lacks a last line end, where the
 * version before had one, must rest for half a minute, and is never taken if it has also shrunk. A file that has only
 * shrunk waits half a minute too, unless it looks like an edit by hand: slightly smaller, in one step. That wait does
 * not begin again with each change, or a file that is rewritten often would never be loaded.
 */
final class WatchedFile {
    private static final long REST_MILLIS = 1000;
    private static final long LONG_REST_MILLIS = 30_000;
    private static final long BYTES_OF_AN_EDIT = 4096;

    /** The attributes that show a change of a file. A missing file has a negative size. */
    record Stamp(long size, long modified, @Nullable Object identity, boolean endsLine) {}

    private final Path path;
    private final Renames renames;
    private final LongSupplier nanoClock;

    @GuardedBy("this")
    private Stamp seen;

    @GuardedBy("this")
    private long seenSinceNanos;

    @GuardedBy("this")
    private OptionalLong lastRename;

    /** Whether the file was renamed into place, and has not changed since. */
    @GuardedBy("this")
    private boolean isRenamed;

    @GuardedBy("this")
    private Stamp taken;

    @GuardedBy("this")
    private Stamp good;

    /** Whether the file has been seen to grow since it was overwritten. */
    @GuardedBy("this")
    private boolean isGrowing;

    /** When the file first came to rest smaller than before, or null if it has not since it was last taken. */
    @GuardedBy("this")
    private @Nullable Long firstRestNanos;

    WatchedFile(Path path, Renames renames, LongSupplier nanoClock) {
        this.path = path;
        this.nanoClock = nanoClock;
        this.renames = renames;
        lastRename = renames.last(path);
        seen = read(path);
        seenSinceNanos = nanoClock.getAsLong();
        taken = seen;
        good = seen;
    }

    private static Stamp read(Path path) {
        try (SeekableByteChannel file = Files.newByteChannel(path)) {
            BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
            // UTF-16 has a zero beside the line end.
            ByteBuffer end = ByteBuffer.allocate(2);
            file.position(Math.max(attributes.size() - 2, 0)).read(end);
            boolean endsLine = end.get(1) == '\n' || end.get(1) == '\r' || (end.get(0) == '\n' && end.get(1) == 0);
            endsLine |= "]}>".indexOf(end.get(1)) >= 0; // JSON and XML show by themselves whether they are whole
            endsLine |= Packing.of(Channels.newInputStream(file.position(0))) != Packing.NONE; // and so do archives
            return new Stamp(
                    attributes.size(), attributes.lastModifiedTime().toMillis(), attributes.fileKey(), endsLine);
        } catch (IOException e) {
            return new Stamp(-1, 0, null, false);
        }
    }

    /** Looks at the file, and returns how it is now. */
    synchronized Stamp look() {
        OptionalLong rename = renames.last(path);
        Stamp now = read(path);
        // An event may arrive one look after its change, and a change by another machine has no event.
        isRenamed = rename.equals(lastRename) ? isRenamed && now.equals(seen) : rename.isPresent();
        lastRename = rename;
        if (!now.equals(seen)) {
            isGrowing = !seen.equals(good) && seen.size >= 0 && now.size > seen.size;
            seen = now;
            seenSinceNanos = nanoClock.getAsLong();
        }
        if (firstRestNanos == null && hasChanged() && mayLackItsEnd() && isQuiet()) {
            firstRestNanos = seenSinceNanos;
        }
        return now;
    }

    /** Whether the file, at the last look, differed from when it was last taken. */
    synchronized boolean hasChanged() {
        return !seen.equals(taken);
    }

    /** Whether the file had, at the last look, been left alone for a moment. */
    synchronized boolean isQuiet() {
        return quietMillis() >= REST_MILLIS;
    }

    /** Whether the file had been left alone for long enough to be judged. */
    synchronized boolean isAtRest() {
        return quietMillis() >= (stopsInALine() && !isCutShort() ? LONG_REST_MILLIS : REST_MILLIS);
    }

    /** Whether the file may be loaded without an explicit refresh. */
    synchronized boolean seemsFinished() {
        long restingSince = requireNonNullElse(firstRestNanos, seenSinceNanos);
        return isAtRest() && (!mayLackItsEnd() || millisSince(restingSince) >= LONG_REST_MILLIS);
    }

    @GuardedBy("this")
    private boolean mayLackItsEnd() {
        return !isRenamed
                && seen.size > 0
                && !isCutShort()
                && good.size - seen.size > (isGrowing ? 0 : BYTES_OF_AN_EDIT);
    }

    /** Whether the file's writer seems to have died. */
    synchronized boolean isCutShort() {
        return stopsInALine() && seen.size < good.size;
    }

    @GuardedBy("this")
    private boolean stopsInALine() {
        return !isRenamed && good.endsLine && !seen.endsLine && seen.size > 0;
    }

    /** Returns a checksum of the file's length and content, or 0 if the file can't be read. */
    long checksum() {
        try (CheckedInputStream in = new CheckedInputStream(Files.newInputStream(path), new CRC32C())) {
            return in.transferTo(OutputStream.nullOutputStream()) << 32
                    | in.getChecksum().getValue();
        } catch (IOException e) {
            return 0;
        }
    }

    @GuardedBy("this")
    private long quietMillis() {
        return millisSince(seenSinceNanos);
    }

    private long millisSince(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(nanoClock.getAsLong() - nanos);
    }

    /** Records that the file has been dealt with, in the state that a look returned. */
    synchronized void take(Stamp stamp, boolean isGood) {
        taken = stamp;
        firstRestNanos = null;
        good = isGood ? stamp : good;
    }
}
