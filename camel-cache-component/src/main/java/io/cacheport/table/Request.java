package io.cacheport.table;

import io.cacheport.table.reply.ReplyRoom;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A valid message: its steps take effect in order, and all or none.
 *
 * @param steps the steps, by ascending index. Loops on a message's path count through them, as that path is too deep for
 *     the compiler to do away with an iterator
 * @param replyRoom how large its reply may be
 * @param passedOver how many records of the message make no step, such as records to enrich that lack their key
 * @param user who has sent it, if that is known
 */
public record Request(
        List<Step> steps,
        ReplyRoom replyRoom,
        int passedOver,
        @Nullable String user) {

    static final Request NOTHING = new Request(List.of());

    /** A request of no user's. */
    public Request(List<Step> steps, ReplyRoom replyRoom, int passedOver) {
        this(steps, replyRoom, passedOver, null);
    }

    /** A request with a step for every entry. */
    public Request(List<Step> steps, ReplyRoom replyRoom) {
        this(steps, replyRoom, 0);
    }

    /** A request whose reply is not turned into text. */
    public Request(List<Step> steps) {
        this(steps, ReplyRoom.ROWS);
    }

    /** A request of one step. */
    public static Request of(Step step) {
        return new Request(List.of(step));
    }

    /** Returns this request as a user's, unless that is null. */
    public Request by(@Nullable String sender) {
        return sender == null ? this : new Request(steps, replyRoom, passedOver, sender);
    }

    /** Returns a request of the same user's that stands for this one, or for a part of it. */
    public Request with(List<Step> otherSteps, ReplyRoom otherRoom) {
        return new Request(otherSteps, otherRoom, 0, user);
    }

    /** Whether any step is more than a lookup. */
    public boolean writes() {
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i).writes()) {
                return true;
            }
        }
        return false;
    }

    /** Whether the request has steps, and none is a lookup. */
    public boolean onlyWrites() {
        for (int i = 0; i < steps.size(); i++) {
            if (!steps.get(i).writes()) {
                return false;
            }
        }
        return !steps.isEmpty();
    }

    /** Whether this is one conditional step that has written nothing, and so must leave its request id free. */
    public boolean isUnmet(int written) {
        return written == 0 && steps.size() == 1 && steps.get(0).isConditional();
    }

    /** Whether any step {@link Step#isSendersChange}. */
    public boolean isSendersChange() {
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i).isSendersChange()) {
                return true;
            }
        }
        return false;
    }
}
