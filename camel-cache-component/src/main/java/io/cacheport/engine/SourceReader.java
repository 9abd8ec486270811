package io.cacheport.engine;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.LoadState;
import io.cacheport.shard.TopicPosition;
import io.cacheport.shard.TopicPosition.Skips;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SourceSettings;
import io.cacheport.store.Answer;
import io.cacheport.store.Replacement;
import io.cacheport.store.StoreException;
import io.cacheport.store.TopicRecord;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Replaced;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a source into a new table. A file is taken only if it is whole, and stays as it is while it is read. */
final class SourceReader {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final Sheet sheet;
    private final SourceSettings source;
    private final RunningTable cache;
    private final SourceOrigin origin;
    private final Clock clock;
    private final @Nullable WatchedFile file;

    /** The checksum of the file as this server last loaded it, or found it loaded. */
    private volatile long ownChecksum;

    SourceReader(RunningTable cache, SourceSettings source, SourceOrigin origin, @Nullable WatchedFile file) {
        this.sheet = cache.sheet();
        this.source = source;
        this.cache = cache;
        this.origin = origin;
        this.clock = cache.table().clock();
        this.file = file;
    }

    /** Gives a replacement every entry of the source, and finishes it. A repeat reads nothing. */
    Answer<Replaced> read(Replacement replacement) {
        Answer<Replaced> earlier = replacement.earlierLoad();
        if (earlier != null) {
            return earlier;
        }
        WatchedFile.Stamp stamp = null;
        boolean isGood = false;
        try {
            Supplier<Topic> topic = origin.topic();
            if (topic != null) {
                return readTopic(topic, replacement);
            }
            stamp = file == null ? null : awaitRest(file);
            if (file != null && file.isCutShort()) {
                throw new Rejection(
                        Fault.Code.MALFORMED,
                        sheet.name()
                                + ": the source's file seems half written, as it has shrunk and its last line has no end; if it is whole, end that line");
            }
            long checksum = file == null ? 0 : file.checksum();
            origin.read(RequestBuilder.ofTable(sheet, false, replacement::add));
            if (file != null && !file.look().equals(stamp)) {
                throw unfinished("it changed while it was read");
            }
            replacement.limitDeletes(source.maxDeletes());
            Answer<Replaced> counts = replacement.finishLoad(source.allowEmpty(), checksum);
            if (counts.isRepeat()) {
                stamp = null; // the table has kept what the file held at first
                return counts;
            }
            ownChecksum = checksum;
            isGood = true;
            cache.count(counts.value());
            return counts;
        } catch (StoreException e) {
            stamp = null; // the file was not at fault, and is tried again
            throw e;
        } catch (Rejection e) {
            stamp = e.code() == Fault.Code.ID_REUSED ? null : stamp;
            throw e;
        } catch (Exception e) {
            throw unreadable(e);
        } finally {
            if (file != null && stamp != null) {
                file.take(stamp, isGood);
            }
        }
    }

    /** Reads a topic from its start to the end that it has now. The {@link TopicFollower} goes on from there. */
    private Answer<Replaced> readTopic(Supplier<Topic> connections, Replacement replacement) throws Exception {
        try (Topic topic = connections.get()) {
            Topic.Bounds bounds = topic.bounds();
            Skips skips = Skips.NONE;
            List<Long> offsets = bounds.starts();
            topic.seek(offsets);
            while (bounds.after(offsets) > 0) {
                List<TopicRecord> records = topic.poll();
                if (!records.isEmpty()) {
                    skips = skips.plus(replacement.addRecords(records));
                } else if (!topic.bounds().id().equals(bounds.id())) {
                    // Asking also finds out that the broker is away, where a poll just gives nothing.
                    throw new Topic.Truncated();
                }
                offsets = topic.offsets();
            }
            Answer<Replaced> counts =
                    replacement.finishTopic(new TopicPosition(bounds.id(), offsets, clock.millis(), 0, skips));
            TopicFollower.logSkips(sheet, skips.count());
            if (!counts.isRepeat()) {
                cache.count(counts.value());
            }
            return counts;
        }
    }

    private WatchedFile.Stamp awaitRest(WatchedFile watched) throws InterruptedException {
        Deadline deadline = clock.deadlineIn(PATIENCE);
        WatchedFile.Stamp stamp = watched.look();
        while (!watched.isQuiet() && !deadline.hasPassed()) {
            clock.pauseInterruptibly(PAUSE);
            stamp = watched.look();
        }
        if (!watched.isAtRest()) {
            throw unfinished(watched.isQuiet() ? "its last line has no end" : "it keeps changing");
        }
        return stamp;
    }

    private Rejection unfinished(String sign) {
        return new Rejection(
                Fault.Code.MALFORMED,
                sheet.name() + ": the source's file seems half written, as " + sign
                        + "; it is loaded once it has come to rest");
    }

    LoadException unreadable(@Nullable Throwable cause) {
        return new LoadException(sheet.name() + ": its source can't be read", cause);
    }

    /** Whether another server has loaded what the changed file now holds. If so, the change is dealt with. */
    boolean isLoadedElsewhere(LoadState state) {
        WatchedFile watched = requireNonNull(file);
        if (state.checksum() == ownChecksum
                || !state.isCurrent()
                || !state.error().isEmpty()) {
            return false;
        }
        WatchedFile.Stamp stamp = watched.look();
        boolean isLoaded = watched.checksum() == state.checksum();
        if (isLoaded) {
            watched.take(stamp, true);
            ownChecksum = state.checksum();
        }
        return isLoaded;
    }
}
