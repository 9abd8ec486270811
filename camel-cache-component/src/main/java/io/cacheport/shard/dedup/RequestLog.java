package io.cacheport.shard.dedup;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.CallId;
import io.cacheport.shard.Commit;
import io.cacheport.shard.Response;
import io.cacheport.shard.Uptime;
import io.cacheport.shard.codec.Codec;
import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.table.Fault;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A shard's memory of the calls that changed it, which is what makes a write happen exactly once.
 *
 * <p>A call that may come again carries a {@link CallId}: its sender's request id, or else a number from the channel
 * through which the store retries it. The id is recorded in the same commit as the call's changes, so the backup has
 * both or neither, and they move together. A call whose id is known is not applied, but answered as it was at first. A
 * call that is refused makes no commit, and so leaves its id free.
 *
 * <p>Ids are remembered source by source, so that no traffic pushes out those of a queue. They are stored bytes, and
 * are never given up for entries. Replies are spare bytes: a repeat whose reply has gone is still not applied, and is
 * told only how many entries it changed. The newest reply of a source is the one that a retry asks for, so it is kept
 * whatever its size, and gives way last; a small one not until it is older than any retry. A queue may deliver a group
 * of messages again, so all of its recent replies give way last.
 *
 * <p>A message that is split makes a call for each part, and its redelivery starts with the oldest of them. So a source
 * grows, up to a bound, rather than push out an id of one of its latest split messages; see {@link SenderLog}.
 */
public final class RequestLog {
    private static final long TIDY_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long RETRIED_FOR_MILLIS = 60_000;
    private static final long SMALL_REPLY = 16 << 10;

    /** A larger reply stays behind when the shard moves, or it would take the room that is kept for the entries. */
    private static final long LARGEST_REPLY_MOVED = 8 << 20;

    private final int shards;
    private final Uptime uptime;
    private final Map<String, SenderLog> sources = new HashMap<>();
    private long idBytes;
    private long replyBytes;

    /** What the reply of the latest commit has in common with the table, which the next commit may end. */
    private long sharedBytes;

    private long tidied;

    public RequestLog(int shards, Uptime uptime) {
        this.shards = shards;
        this.uptime = uptime;
    }

    public Uptime uptime() {
        return uptime;
    }

    /** Returns what a call is answered without being applied, or null if it is new. */
    public @Nullable Response recall(CallId call, String cache) {
        SenderLog source = sources.get(call.source());
        if (source == null) {
            return null;
        }
        int place = source.ids.find(call.id());
        if (place == IdWindow.ABSENT) {
            boolean isLateCopy = call.kind() == CallId.Kind.CHANNEL
                    && source.ids.id(source.ids.place(0)).compareTo(call.id()) > 0;
            return isLateCopy ? new Response.Stale() : null;
        }
        if (!call.fingerprints().repeats(source.ids.fingerprints(place))) {
            String reason = cache + ": this request id was used for another message; give each message its own";
            return new Response.Refused(List.of(new Fault(null, Fault.Code.ID_REUSED, null, reason)));
        }
        SenderLog.Kept kept = source.replies.get(call.id());
        return kept == null ? new Response.AppliedEarlier(source.ids.count(place)) : kept.reply();
    }

    /**
     * Decides, as the owner, how to make room for a call's id.
     *
     * @param mayGrow whether there is heap to remember more ids than now
     */
    public Commit.IdRoom roomFor(@Nullable CallId call, boolean mayGrow) {
        if (call == null) {
            return Commit.IdRoom.NO_ID;
        }
        SenderLog source = sources.get(call.source());
        return source == null ? Commit.IdRoom.KEEPS_ALL : source.roomFor(call.message(), mayGrow);
    }

    /** Takes note of a commit. */
    public void record(Response.Applied applied) {
        sharedBytes = 0;
        CallId call = applied.commit().callId();
        if (call == null) {
            return;
        }
        Commit.IdRoom decided = applied.commit().idRoom();
        Commit.IdRoom room = decided == Commit.IdRoom.UNDECIDED ? roomFor(call, true) : decided;
        SenderLog.Kept kept = SenderLog.Kept.of(applied);
        long now = uptime.nanos();
        edit(source(call.kind(), call.source()), source -> {
            source.lastUsed = now;
            if (room == Commit.IdRoom.DROPS_OLDEST) {
                source.dropOldestId();
            }
            source.addId(call.id(), call.fingerprints(), applied.count(), call.message());
            source.keep(call.id(), kept);
        });
        sharedBytes = kept.sharedBytes();
        if (now - tidied >= TIDY_NANOS) {
            tidied = now;
            sources.values().removeIf(source -> source.idleMillis(now) > source.kind.idleMillis);
            idBytes = sources.values().stream().mapToLong(SenderLog::idBytes).sum();
            replyBytes =
                    sources.values().stream().mapToLong(SenderLog::replyBytes).sum();
        }
    }

    private SenderLog source(CallId.Kind kind, String name) {
        SenderLog source = sources.get(name);
        if (source == null) {
            source = new SenderLog(kind, shards);
            sources.put(name, source);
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

    public void forget(CallId call) {
        SenderLog source = sources.get(call.source());
        int place = source == null ? IdWindow.ABSENT : source.ids.find(call.id());
        if (source != null && place != IdWindow.ABSENT) {
            source.ids.forget(place);
            edit(source, same -> source.dropReply(call.id()));
        }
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

    /** Drops all that depends on the order of fields, and keeps the ids. */
    public void keepOnlyIds() {
        for (SenderLog source : sources.values()) {
            source.ids.forgetFingerprints();
            while (!source.replies.isEmpty()) {
                edit(source, SenderLog::dropOldestReply);
            }
        }
        sharedBytes = 0;
    }

    public void write(DataOutput out) throws IOException {
        out.writeInt(sources.size());
        for (Map.Entry<String, SenderLog> named : sources.entrySet()) {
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
            List<Response.Applied> replies = source.replies.values().stream()
                    .filter(kept -> kept.rowBytes() <= LARGEST_REPLY_MOVED)
                    .map(SenderLog.Kept::reply)
                    .toList();
            CommitCodecs.LATEST.applied.list().write(out, replies);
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
                source.keep(requireNonNull(reply.commit().callId()).id(), SenderLog.Kept.of(reply));
            }
            idBytes += source.idBytes();
            replyBytes += source.replyBytes();
        }
    }
}
