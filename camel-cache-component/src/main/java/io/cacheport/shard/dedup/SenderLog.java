package io.cacheport.shard.dedup;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.shard.CallId;
import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Response;
import io.cacheport.shard.Uptime;
import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.table.Action;
import io.cacheport.table.Change;
import io.cacheport.table.Limits;
import io.cacheport.table.Row;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * What a {@link RequestLog} remembers of one source: its latest ids, the replies of as many as fit its bytes, and for a
 * numbered source the {@link Marks} of all earlier ids.
 */
public final class SenderLog {
    private static final int FEWEST_IDS = 1000;

    /** What the ids of split messages may grow to: 10 MB, or less on a small heap. */
    private static final int MOST_IDS = (int) Math.min(250_000, Limits.HEAP_BYTES / 500);

    private static final int MOST_SPLIT_MESSAGES = 1000;

    /** How many of a partition's latest parts are told apart. An earlier record is known only as a whole. */
    private static final int PARTS_OF_RECORDS = 20_000;

    /**
     * A reply, without the entries that its updates replaced, which no repeat needs.
     *
     * @param rowBytes the heap of its rows, and of the calls that it has taken back
     * @param bytes the heap of its rows and its commit
     * @param sharedBytes how much of that it had in common with the table at first
     */
    public record Kept(Response.Applied reply, long rowBytes, long bytes, long sharedBytes) {

        public static Kept of(Response.Applied reply) {
            CallId call = reply.commit().callId();
            long rows = CallId.heapOfReply(reply.rows())
                    + (call == null
                            ? 0
                            : (long) HeapEstimates.UNDONE_CALL * call.undoes().size());
            if (reply.commit().effect() instanceof Effect.Prepared prepared) {
                rows += prepared.part().bytes();
            }
            long shared = 0;
            for (Row row : reply.rows()) {
                shared += row.action() == Action.DELETED || row.action() == Action.MISSED
                        ? 0
                        : row.entry().size();
            }
            long changes = 0;
            List<Change> kept = new ArrayList<>(reply.commit().changes().size());
            for (Change change : reply.commit().changes()) {
                changes += HeapEstimates.KEPT_CHANGE
                        + (change.isDeparture() ? change.entry().size() + HeapEstimates.KEPT_CHANGE : 0);
                kept.add(
                        change.before() == null
                                ? change
                                : new Change(change.kind(), change.entry(), null, change.life()));
            }
            return new Kept(reply.with(kept), rows, rows + changes, shared);
        }
    }

    final CallId.Kind kind;
    final IdWindow ids;
    final Marks marks;

    final KeptReplies replies = new KeptReplies();

    /**
     * The ids of parts that were written under another key, by their message and their order in it. A part's id is made of
     * the keys that it writes, so its repeat no longer has that id.
     */
    private final Map<Long, UUID> partsOfOtherKey = new HashMap<>(0);

    /** When it last had a call, by the {@link Uptime} of its shard. */
    long lastUsed;

    /**
     * The split messages whose ids are all kept, by when they last called, each with {@link #wholeCalls} as of then.
     */
    private final Map<Integer, Long> splitMessages = new LinkedHashMap<>();

    /** How many calls were no part of a split message. */
    private long wholeCalls;

    private final int usualIds;
    private final int usualParts;
    private final int mostRowBytes;

    /** Makes the log of one of so many shards, which share the memory of one cache between them. */
    SenderLog(CallId.Kind kind, int shards) {
        this.kind = kind;
        this.ids = new IdWindow();
        this.marks = new Marks(kind == CallId.Kind.RECORDS);
        this.usualParts = kind == CallId.Kind.RECORDS ? Math.max(PARTS_OF_RECORDS / shards, FEWEST_IDS) : kind.ids;
        this.usualIds = Math.max(kind.ids / shards, Math.min(kind.ids, FEWEST_IDS));
        this.mostRowBytes = kind.replyBytes(shards);
    }

    /**
     * Decides, as the owner, how to make room for an id of a message.
     *
     * @param mayGrow whether there is heap to remember more ids than now
     */
    Commit.IdRoom roomFor(CallId.Message message, boolean mayGrow) {
        if (!ids.isFull() || kind.isNumbered() || kind == CallId.Kind.PENDING) {
            return Commit.IdRoom.KEEPS_ALL;
        }
        boolean grows = ids.size() < usualIds || (ids.size() < MOST_IDS && isOldestNeededBeside(message));
        return grows && (mayGrow || ids.size() < FEWEST_IDS) ? Commit.IdRoom.KEEPS_ALL : Commit.IdRoom.DROPS_OLDEST;
    }

    private boolean isOldestNeededBeside(CallId.Message message) {
        int oldest = ids.message(ids.place(0)).hash();
        Long calledAt = splitMessages.get(oldest);
        return message.isSplit()
                ? calledAt != null || oldest == message.hash()
                : calledAt != null && wholeCalls + 1 - calledAt < usualIds;
    }

    /** Forgets the oldest id, if this copy has any. It has none if it has tidied away a source that was silent. */
    void dropOldestId() {
        if (ids.size() == 0) {
            return;
        }
        if (!partsOfOtherKey.isEmpty()) {
            partsOfOtherKey.remove(partAt(ids.place(0)));
        }
        dropReplyAt(ids.place(0));
        UUID dropped = ids.dropOldest();
        if (dropped != null && kind.isNumbered()) {
            marks.add(dropped.getMostSignificantBits());
        }
    }

    /**
     * Turns the oldest ids of a numbered source into marks, to make room for one with this number. The rule goes by no
     * heap, so that every copy does the same. It keeps all the parts of the message that is under way.
     */
    void foldBefore(long number) {
        while (ids.size() >= usualIds) {
            int oldest = ids.place(0);
            if (ids.id(oldest).getMostSignificantBits() == number
                    || (ids.message(oldest).isSplit() && ids.size() < usualParts)) {
                return;
            }
            dropOldestId();
        }
    }

    /** Has the parts so far be known by their order too, as the table's key has changed. */
    void outliveKey() {
        for (int age = 0; age < ids.size(); age++) {
            if (ids.message(ids.place(age)).isSplit()) {
                partsOfOtherKey.put(partAt(ids.place(age)), ids.id(ids.place(age)));
            }
        }
    }

    private long partAt(int place) {
        return partOf(ids.message(place), ids.fingerprints(place));
    }

    private static long partOf(CallId.Message message, CallId.Fingerprints fingerprints) {
        return (long) message.hash() << Integer.SIZE | Integer.toUnsignedLong(fingerprints.delivery());
    }

    /** Returns the place of an earlier id of a call: that of release 0.2.0, or that under another key. */
    int findFormer(CallId call) {
        UUID former = partsOfOtherKey.isEmpty() || !call.flags().contains(CallId.Flag.SLOT)
                ? null
                : partsOfOtherKey.get(partOf(call.message(), call.fingerprints()));
        int place = former == null ? IdWindow.ABSENT : ids.find(former);
        return place != IdWindow.ABSENT || call.former() == null ? place : ids.find(call.former());
    }

    /**
     * Fills a new log with the ids of several shards. Their newest stay the newest. A call that has not reached all its
     * shards is left out, so that its retry is applied. Only whole entries go shard by shard, which may be written twice.
     */
    void addAll(List<SenderLog> others) {
        Map<UUID, Integer> partsSeen = new HashMap<>();
        for (int newer = others.stream().mapToInt(log -> log.ids.size()).max().orElse(0) - 1; newer >= 0; newer--) {
            for (SenderLog other : others) {
                if (newer < other.ids.size()) {
                    addFrom(other.ids, other.ids.place(other.ids.size() - 1 - newer), partsSeen);
                }
            }
        }
        marks.addAll(others.stream().map(log -> log.marks).toList());
        others.forEach(other -> partsOfOtherKey.putAll(other.partsOfOtherKey));
        lastUsed = others.stream().mapToLong(log -> log.lastUsed).max().orElse(0);
    }

    private void addFrom(IdWindow theirs, int place, Map<UUID, Integer> partsSeen) {
        UUID id = theirs.id(place);
        CallId.Message message = theirs.message(place);
        boolean isWanted = theirs.count(place) < 0
                ? ids.findForgotten(id) == IdWindow.ABSENT
                : message.shards() == 1
                        || (message.shards() > 1 && partsSeen.merge(id, 1, Integer::sum) == message.shards());
        if (isWanted && ids.find(id) == IdWindow.ABSENT) {
            addId(
                    id,
                    theirs.fingerprints(place),
                    theirs.count(place),
                    new CallId.Message(message.hash(), message.isSplit()));
        }
    }

    void writePartsOfOtherKey(DataOutput out) throws IOException {
        out.writeInt(partsOfOtherKey.size());
        for (Map.Entry<Long, UUID> part : partsOfOtherKey.entrySet()) {
            out.writeLong(part.getKey());
            StoredCodecs.ID.write(out, part.getValue());
        }
    }

    void readPartsOfOtherKey(DataInput in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            partsOfOtherKey.put(in.readLong(), StoredCodecs.ID.read(in));
        }
    }

    /** Returns what a repeat of the id at a place of the window is answered. */
    Response replyAt(int place) {
        Kept kept = replies.get(ids.serial(place));
        return kept == null ? new Response.AppliedEarlier(ids.count(place)) : kept.reply();
    }

    /** Whether a record with this number has been applied as a whole. */
    boolean hasRecord(long number) {
        return marks.contains(number) || ids.find(new UUID(number, 0)) != IdWindow.ABSENT;
    }

    /** Adds an id, pushes none out, and returns its place. It passes this heap's bound if the owner's was larger. */
    int addId(UUID id, CallId.Fingerprints fingerprints, int count, CallId.Message message) {
        // A file that fails for ever has its writes taken back each time, and its window pushes nothing out.
        int forgotten = kind == CallId.Kind.PENDING ? ids.findForgotten(id) : IdWindow.ABSENT;
        if (forgotten != IdWindow.ABSENT) {
            ids.set(forgotten, id, fingerprints, count, message);
            return forgotten;
        }
        if (kind.mayBeReused()) {
            note(message);
        }
        if (ids.isFull()) {
            int size = ids.size();
            int most = kind.isNumbered() ? usualParts : MOST_IDS;
            ids.growUpTo(size < usualIds ? usualIds : size < most ? most : size + Math.max(FEWEST_IDS, size / 8));
        }
        return ids.add(id, fingerprints, count, message);
    }

    /** A split message is let go once a window of whole calls, or enough other split messages, have followed it. */
    private void note(CallId.Message message) {
        if (message.isSplit()) {
            splitMessages.remove(message.hash());
            splitMessages.put(message.hash(), wholeCalls);
        } else {
            wholeCalls++;
        }
        Iterator<Long> oldest = splitMessages.values().iterator();
        while (oldest.hasNext()
                && (wholeCalls - oldest.next() >= usualIds || splitMessages.size() > MOST_SPLIT_MESSAGES)) {
            oldest.remove();
        }
    }

    /** Keeps the reply of the id at a place of the window. */
    void keep(int place, Kept kept) {
        replies.put(ids.serial(place), kept);
        while (replies.rowBytes() - kept.rowBytes > mostRowBytes) {
            dropOldestReply();
        }
    }

    void dropOldestReply() {
        replies.removeOldest();
    }

    void dropReplyAt(int place) {
        replies.remove(ids.serial(place));
    }

    long idleMillis(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(nanos - lastUsed);
    }

    long idBytes() {
        return HeapEstimates.SENDER_LOG
                + ids.bytes()
                + marks.bytes()
                + (long) HeapEstimates.SPLIT_MESSAGE * (splitMessages.size() + partsOfOtherKey.size());
    }

    long replyBytes() {
        return replies.bytes();
    }
}
