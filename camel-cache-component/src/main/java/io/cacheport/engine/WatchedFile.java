package io.cacheport.engine;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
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
 * Tells when a file has changed and come to rest. Nothing shows whether a program still has it open, so rest is a second
 * without a change. That is measured by our own clock: the file's times may be a file server's, which can be far off.
 *
 * <p>A file that is {@linkplain Renames known} to have been renamed into place is then finished. Any other may have a writer that pauses, and
 * that has nearly always stopped in the middle of a line. So a table that has lost its last line end, which the one before
 * had, is given half a minute, and is never taken if it has also shrunk. One that has only shrunk gets that half minute too,
 * unless it looks like an edit by hand: a little less, all at once. That wait does not begin again with each change, or a
 * file that is rewritten often would never be loaded.
 */
final class WatchedFile {
    private static final long REST_MILLIS = 1000;
    private static final long LONG_REST_MILLIS = 30_000;
    private static final long BYTES_OF_AN_EDIT = 4096;

    /** What changes with a file. One that is missing has a negative size. */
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

    /** Whether it was renamed into place, and has not changed since. */
    @GuardedBy("this")
    private boolean isRenamed;

    @GuardedBy("this")
    private Stamp taken;

    @GuardedBy("this")
    private Stamp good;

    /** Whether it has been seen to grow since it was overwritten. */
    @GuardedBy("this")
    private boolean isGrowing;

    /** When it first came to rest with less than it had, if it has since it was taken. */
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
        // An event may come a look later than its change, and a change by another machine has none.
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

    /** Whether it was, at the last look, not as when it was last taken. */
    synchronized boolean hasChanged() {
        return !seen.equals(taken);
    }

    /** Whether it had, at the last look, been left alone for a moment. */
    synchronized boolean isQuiet() {
        return quietMillis() >= REST_MILLIS;
    }

    /** Whether it had been left alone for long enough to be judged. */
    synchronized boolean isAtRest() {
        return quietMillis() >= (stopsInALine() && !isCutShort() ? LONG_REST_MILLIS : REST_MILLIS);
    }

    /** Whether it may be loaded though nobody has asked for that. */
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

    /** Whether its writer seems to have died. */
    synchronized boolean isCutShort() {
        return stopsInALine() && seen.size < good.size;
    }

    @GuardedBy("this")
    private boolean stopsInALine() {
        return !isRenamed && good.endsLine && !seen.endsLine && seen.size > 0;
    }

    /** Returns a number that tells its content from any other, or 0 if it can't be read. */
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

    /** Takes note that the file has been dealt with as it was at a look. */
    synchronized void take(Stamp stamp, boolean isGood) {
        taken = stamp;
        firstRestNanos = null;
        good = isGood ? stamp : good;
    }
}
