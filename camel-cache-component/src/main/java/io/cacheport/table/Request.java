package io.cacheport.table;

import io.cacheport.table.reply.ReplyRoom;
import java.util.List;

/**
 * A valid message: its steps take effect in order, and all or none.
 *
 * @param steps the steps, by ascending index. Loops on a message's path count through them, as that path is too deep for
 *     the compiler to do away with an iterator
 * @param replyRoom how large its reply may be
 * @param passedOver how many records of the message make no step, such as records to enrich that lack their key
 */
public record Request(List<Step> steps, ReplyRoom replyRoom, int passedOver) {

    static final Request NOTHING = new Request(List.of());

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
