package io.cacheport.shard.dedup;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.CallId;
import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Image;
import io.cacheport.shard.RequestId;
import io.cacheport.shard.Response;
import io.cacheport.shard.Uptime;
import io.cacheport.shard.codec.Codec;
import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A shard's memory of the calls that changed it, which is what makes a write happen exactly once.
 *
 * <p>A call that may come again carries a {@link CallId}: its sender's request id, or else a number from the channel
 * through which the store retries it. The id is recorded in the same commit as the call's changes, so the backup has
 * both or neither, and they move together. A call whose id is known is not applied, but answered as it was at first. A
 * call that is refused makes no commit, and so leaves its id free. A call that takes others back frees theirs.
 *
 * <p>Ids are remembered source by source, so that no traffic pushes out those of a queue. They are stored bytes, and
 * are never given up for entries. Replies are spare bytes: a repeat whose reply has gone is still not applied, and is
 * told only how many entries it changed. The newest reply of a source is the one that a retry asks for, so it is kept
 * whatever its size, and gives way last; a small one not until it is older than any retry. A queue may deliver a group
 * of messages again, so all of its recent replies give way last.
 *
 * <p>A message that is split makes a call for each part, and its redelivery starts with the oldest of them. So a source
 * grows, up to a bound, rather than push out an id of one of its latest split messages; see {@link SenderLog}.
 *
 * <p>A topic can be replayed from its start, which no window covers. But its records are numbered, so an id that leaves
 * a partition's window is folded into {@link Marks}, and the records of a batch are marked at once. As in Kafka Streams
 * and Flink, the offsets are thus part of the state, and are stored, copied and restored with it. A file or a SQL row can
 * come again only until its consumer is done with it. It is a source by itself, which keeps all its ids until it is
 * {@linkplain #release released}.
 */
public final class RequestLog {
    private static final long TIDY_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long RETRIED_FOR_MILLIS = 60_000;
    private static final long PENDING_BYTES_WITH_ROOM = 1 << 20;
    private static final long SMALL_REPLY = 16 << 10;

    /** A larger reply stays behind when the shard moves, or it would take the room that is kept for the entries. */
    private static final long LARGEST_REPLY_MOVED = 8 << 20;

    private int shards;
    private final Uptime uptime;
    private final Map<String, SenderLog> sources = new HashMap<>();
    private long idBytes;
    private long replyBytes;

    /** What the reply of the latest commit has in common with the table, which the next commit may end. */
    private long sharedBytes;

    private long tidied;
    private boolean hasPendingParts;

    public RequestLog(int shards, Uptime uptime) {
        this.shards = shards;
        this.uptime = uptime;
    }

    public Uptime uptime() {
        return uptime;
    }

    /** Returns what a call is answered without being applied, or null if it is new. */
    public @Nullable Response recall(CallId call, String cache) {
        boolean refills = call.flags().contains(CallId.Flag.REFILLS);
        Response own = recallOne(call, refills, cache);
        if (call.given() == null || own instanceof Response.SlotTaken) {
            return own;
        }
        Response given = recallOne(call.given(), refills, cache);
        return own == null || given instanceof Response.Applied ? given : own;
    }

    private @Nullable Response recallOne(CallId call, boolean refills, String cache) {
        SenderLog source = sources.get(call.source());
        if (source == null) {
            return null;
        }
        int formerPlace = source.findFormer(call);
        if (formerPlace != IdWindow.ABSENT) {
            return source.replyAt(formerPlace);
        }
        boolean isSlot = call.flags().contains(CallId.Flag.SLOT);
        int place = source.ids.find(call.id());
        if (place == IdWindow.ABSENT) {
            if (isSlot && !refills && source.ids.findForgotten(call.id()) != IdWindow.ABSENT) {
                return new Response.SlotTaken(null, 0);
            }
            if (call.kind().isNumbered()) {
                boolean isMarked =
                        !call.flags().contains(CallId.Flag.UNDER_WAY) && source.marks.contains(call.number());
                return isMarked ? new Response.AppliedEarlier(0) : null;
            }
            boolean isLateCopy = call.kind() == CallId.Kind.CHANNEL
                    && source.ids.id(source.ids.place(0)).compareTo(call.id()) > 0;
            return isLateCopy ? new Response.Stale() : null;
        }
        CallId.Fingerprints earlier = source.ids.fingerprints(place);
        if (isOfAnotherPart(call, earlier)) {
            return new Response.SlotTaken(earlier, source.ids.message(place).hash());
        }
        if (!call.fingerprints().repeats(earlier)) {
            return new Response.Refused(idReused(cache).faults());
        }
        return source.replyAt(place);
    }

    private static boolean isOfAnotherPart(CallId call, CallId.Fingerprints inSlot) {
        return call.flags().contains(CallId.Flag.SLOT)
                && !inSlot.equals(call.fingerprints())
                && !inSlot.equals(CallId.Fingerprints.ANY);
    }

    /** Returns the rejection of a message whose id belongs to another. */
    public static Rejection idReused(String cache) {
        return new Rejection(
                Fault.Code.ID_REUSED,
                cache + ": this request id was used for another message; give each message its own");
    }

    /** Whether a record of a partition has been applied as a whole, alone or in a batch. */
    public boolean hasRecord(String partition, long offset) {
        SenderLog source = sources.get(partition);
        return source != null && source.hasRecord(offset);
    }

    /** Takes note that records of a partition have been applied. */
    public void mark(String partition, List<Long> offsets) {
        edit(source(CallId.Kind.RECORDS, partition), source -> {
            for (long offset : offsets) {
                source.marks.add(offset);
            }
        });
    }

    /**
     * Whether a pending message's call must be refused, if the heap has no room for more ids. Nothing else could give way,
     * but for pending messages that have long been idle. A few ids always have room.
     */
    public boolean isFullFor(CallId call) {
        if (call.kind() != CallId.Kind.PENDING) {
            return false;
        }
        SenderLog own = sources.get(call.source());
        List<SenderLog> pending = own != null && !own.ids.isFull()
                ? List.of()
                : sources.values().stream()
                        .filter(source -> source.kind.isPending())
                        .toList();
        return pending.stream().mapToLong(SenderLog::idBytes).sum() > PENDING_BYTES_WITH_ROOM
                && pending.stream().noneMatch(this::isIdle);
    }

    private boolean isIdle(SenderLog source) {
        return source.idleMillis(uptime.nanos()) > source.kind.idleMillis;
    }

    /**
     * Decides, as the owner, how to make room for a call's id. Of two ids, only the given one leaves a choice.
     *
     * @param mayGrow whether there is heap to remember more ids than now
     */
    public Commit.IdRoom roomFor(@Nullable CallId call, boolean mayGrow) {
        if (call == null) {
            return Commit.IdRoom.NO_ID;
        }
        if (call.kind() == CallId.Kind.PENDING && !mayGrow && call.given() == null) {
            return Commit.IdRoom.DROPS_OLDEST;
        }
        SenderLog source = sources.get(call.forReply().source());
        return source == null
                ? Commit.IdRoom.KEEPS_ALL
                : source.roomFor(call.forReply().message(), mayGrow);
    }

    /** Takes note of a commit. */
    public void record(Response.Applied applied) {
        sharedBytes = 0;
        CallId call = applied.commit().callId();
        if (call == null) {
            return;
        }
        call.undoes().forEach(this::forget);
        Commit.IdRoom decided = applied.commit().idRoom();
        Commit.IdRoom room = decided == Commit.IdRoom.UNDECIDED ? roomFor(call, true) : decided;
        long now = uptime.nanos();
        if (call.given() != null) {
            remember(call, Commit.IdRoom.KEEPS_ALL, applied.count(), null, now);
        }
        SenderLog.Kept kept =
                applied.commit().effect() instanceof Effect.Repetition ? null : SenderLog.Kept.of(applied);
        remember(call.forReply(), room, applied.count(), kept, now);
        sharedBytes = kept == null ? 0 : kept.sharedBytes();
        if (now - tidied >= TIDY_NANOS) {
            tidied = now;
            // A file that stays in its folder may be read again at any time, so its ids go only when room is short.
            boolean isShort = room == Commit.IdRoom.DROPS_OLDEST && call.kind() == CallId.Kind.PENDING;
            drop(source -> isIdle(source.getValue())
                    && (isShort || !source.getValue().kind.isPending()));
        }
    }

    private void remember(CallId call, Commit.IdRoom room, int count, SenderLog.@Nullable Kept reply, long now) {
        edit(source(call.kind(), call.source()), source -> {
            source.lastUsed = now;
            if (call.kind().isNumbered()) {
                source.foldBefore(call.number());
            } else if (room == Commit.IdRoom.DROPS_OLDEST && !call.kind().isPending()) {
                source.dropOldestId();
            }
            int place = source.addId(call.id(), call.fingerprints(), count, call.message());
            if (reply != null) {
                source.keep(place, reply);
            }
        });
    }

    private void drop(Predicate<Map.Entry<String, SenderLog>> isDone) {
        sources.entrySet().removeIf(source -> {
            boolean drops = isDone.test(source);
            idBytes -= drops ? source.getValue().idBytes() : 0;
            replyBytes -= drops ? source.getValue().replyBytes() : 0;
            return drops;
        });
    }

    /** Forgets all the ids of a pending message, by the name of its {@link RequestId.Origin}. */
    public void release(String pending) {
        SenderLog whole = sources.remove(pending);
        if (whole != null) {
            idBytes -= whole.idBytes();
            replyBytes -= whole.replyBytes();
        }
        // Only a message with very many parts has more sources, so a row's release need not look at all the others.
        if (hasPendingParts) {
            drop(source -> source.getKey().startsWith(pending));
            hasPendingParts = sources.values().stream().anyMatch(source -> source.kind == CallId.Kind.PENDING_PARTS);
        }
        sharedBytes = 0;
    }

    /** Forgets every id and offset but those of the store's own retries. */
    public void forgetAll() {
        drop(source -> source.getValue().kind != CallId.Kind.CHANNEL);
        sharedBytes = 0;
    }

    private SenderLog source(CallId.Kind kind, String name) {
        SenderLog source = sources.get(name);
        if (source == null) {
            source = new SenderLog(kind, shards);
            sources.put(name, source);
            hasPendingParts |= kind == CallId.Kind.PENDING_PARTS;
            idBytes += source.idBytes();
        }
        return source;
    }

    private void edit(SenderLog source, Consumer<SenderLog> edit) {
        idBytes -= source.idBytes();
        replyBytes -= source.replyBytes();
        edit.accept(source);
        idBytes += source.idBytes();
        replyBytes += source.replyBytes();
    }

    /** Forgets that a call was applied. A call that got no answer may name a slot that is another part's, which stays. */
    public void forget(CallId call) {
        if (call.given() != null) {
            forget(call.given());
        }
        SenderLog known = sources.get(call.source());
        if (known == null) {
            return;
        }
        edit(known, source -> {
            int former = source.findFormer(call);
            int place = former != IdWindow.ABSENT ? former : source.ids.find(call.id());
            if (place == IdWindow.ABSENT) {
                if (call.kind().isNumbered()) {
                    source.marks.remove(call.number());
                }
            } else if (former != IdWindow.ABSENT || !isOfAnotherPart(call, source.ids.fingerprints(place))) {
                source.ids.forget(place);
                source.dropReplyAt(place);
            }
        });
    }

    /** Drops about so many bytes of replies, oldest first within each source. */
    public void dropReplies(long bytes, boolean newestToo) {
        long target = replyBytes - bytes;
        for (SenderLog source : sources.values()) {
            boolean mayBeRetried = source.idleMillis(uptime.nanos()) <= RETRIED_FOR_MILLIS;
            boolean keepsNewest = !newestToo || (mayBeRetried && source.replyBytes() <= SMALL_REPLY);
            if (keepsNewest && mayBeRetried && source.kind == CallId.Kind.QUEUE) {
                continue; // a queue may deliver a whole group again
            }
            while (replyBytes > target && source.replies.size() > (keepsNewest ? 1 : 0)) {
                edit(source, SenderLog::dropOldestReply);
                sharedBytes = keepsNewest ? sharedBytes : 0;
            }
        }
    }

    public long idBytes() {
        return idBytes;
    }

    public long replyBytes() {
        return replyBytes - sharedBytes;
    }

    /** Returns the most that {@link #write} writes of ids. Replies give way, so they must not make a cache full. */
    public long packedBytes() {
        return idBytes;
    }

    /** Has a repeat be known by its id alone, as under another sheet the same message may ask something else. */
    public void forgetFingerprints() {
        sources.values().stream()
                .filter(source -> source.kind.mayBeReused())
                .forEach(source -> source.ids.forgetFingerprints());
    }

    /**
     * Goes on beside a table that has been built anew. The replies go, as they have the old table's form. The store's own
     * retries keep theirs, as the caller that asks again has that form too.
     *
     * @param ids what takes the place of its ids, as {@link #unionOf} gives it; or nothing, to keep them
     */
    public void carryOver(byte[] ids, int nextShards, boolean changesKey) {
        shards = nextShards;
        if (ids.length > 0) {
            forgetAll();
            readIds(ids);
        }
        for (SenderLog source : sources.values()) {
            while (source.kind != CallId.Kind.CHANNEL && source.replies.size() > 0) {
                edit(source, SenderLog::dropOldestReply);
            }
            if (changesKey) {
                edit(source, SenderLog::outliveKey);
            }
        }
        sharedBytes = 0;
    }

    /** Returns what {@link #writeIds} would write for a shard that had had the calls of several. */
    public static byte[] unionOf(List<byte[]> ofShards) {
        Map<String, List<SenderLog>> byName = new HashMap<>();
        for (byte[] ids : ofShards) {
            RequestLog log = new RequestLog(1, new Uptime());
            log.readIds(ids);
            log.sources.forEach((name, source) ->
                    byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(source));
        }
        RequestLog union = new RequestLog(1, new Uptime());
        byName.forEach((name, logs) -> union.source(logs.get(0).kind, name).addAll(logs));
        return Image.bytesOf(union::writeIds);
    }

    private void readIds(byte[] ids) {
        try {
            read(new DataInputStream(new ByteArrayInputStream(ids)), CommitCodecs.LATEST);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void write(DataOutput out) throws IOException {
        write(out, sources, true);
    }

    /**
     * Writes the ids that any shard could be asked about: not the replies, nor the ids of the store's own retries.
     */
    public void writeIds(DataOutput out) throws IOException {
        Map<String, SenderLog> ofSenders = new HashMap<>(sources);
        ofSenders.values().removeIf(source -> source.kind == CallId.Kind.CHANNEL);
        write(out, ofSenders, false);
    }

    private void write(DataOutput out, Map<String, SenderLog> logs, boolean withReplies) throws IOException {
        out.writeInt(logs.size());
        for (Map.Entry<String, SenderLog> named : logs.entrySet()) {
            SenderLog source = named.getValue();
            StoredCodecs.CALL_KIND.write(out, source.kind);
            Codec.TEXT.write(out, named.getKey());
            out.writeLong(source.idleMillis(uptime.nanos()));
            out.writeInt(source.ids.size());
            for (int age = 0; age < source.ids.size(); age++) {
                int place = source.ids.place(age);
                StoredCodecs.ID.write(out, source.ids.id(place));
                StoredCodecs.FINGERPRINTS.write(out, source.ids.fingerprints(place));
                out.writeInt(source.ids.count(place));
                CommitCodecs.LATEST.message.write(out, source.ids.message(place));
            }
            List<Response.Applied> replies = source.replies.stream()
                    .filter(kept -> withReplies && kept.rowBytes() <= LARGEST_REPLY_MOVED)
                    .map(SenderLog.Kept::reply)
                    .toList();
            CommitCodecs.LATEST.applied.list().write(out, replies);
            if (source.kind.isNumbered()) {
                source.marks.write(out);
            }
            source.writePartsOfOtherKey(out);
        }
    }

    public void read(DataInput in, CommitCodecs forms) throws IOException {
        for (int sourcesLeft = in.readInt(); sourcesLeft > 0; sourcesLeft--) {
            SenderLog source = source(StoredCodecs.CALL_KIND.read(in), Codec.TEXT.read(in));
            idBytes -= source.idBytes();
            source.lastUsed = uptime.nanos() - TimeUnit.MILLISECONDS.toNanos(in.readLong());
            for (int left = in.readInt(); left > 0; left--) {
                source.addId(
                        StoredCodecs.ID.read(in),
                        StoredCodecs.FINGERPRINTS.read(in),
                        in.readInt(),
                        forms.message.read(in));
            }
            for (Response.Applied reply : forms.applied.list().read(in)) {
                int place = source.ids.find(
                        requireNonNull(reply.commit().callId()).forReply().id());
                if (place != IdWindow.ABSENT) {
                    source.keep(place, SenderLog.Kept.of(reply));
                }
            }
            if (source.kind.isNumbered()) {
                source.marks.read(in);
            }
            if (forms.version > 1) {
                source.readPartsOfOtherKey(in);
            }
            idBytes += source.idBytes();
            replyBytes += source.replyBytes();
        }
    }
}
