package io.cacheport.table;

import io.cacheport.table.reply.ReplyRoom;
import java.util.List;

/**
 * A valid message: its steps take effect in order, and all or none.
 *
 * @param steps the steps, by ascending index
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
        for (Step step : steps) {
            if (step.writes()) {
                return true;
            }
        }
        return false;
    }

    /** Whether the request has steps, and none is a lookup. */
    public boolean onlyWrites() {
        for (Step step : steps) {
            if (!step.writes()) {
                return false;
            }
        }
        return !steps.isEmpty();
    }

    /** Whether any step {@link Step#isSendersChange}. */
    public boolean isSendersChange() {
        for (Step step : steps) {
            if (step.isSendersChange()) {
                return true;
            }
        }
        return false;
    }
}
