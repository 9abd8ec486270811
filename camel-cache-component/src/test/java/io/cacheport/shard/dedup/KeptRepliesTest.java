package io.cacheport.shard.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.shard.CallId;
import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.shard.dedup.SenderLog.Kept;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Holds the two rings of a {@link SenderLog} to plain collections. */
class KeptRepliesTest {
    private final Random random = new Random(1);

    private static Kept reply(int bytes) {
        Commit commit = new Commit(Position.NONE, 0, null, Commit.IdRoom.NO_ID, new Effect.Write(), List.of());
        return new Kept(new Response.Applied(List.of(), bytes, commit), bytes, 2L * bytes, 0);
    }

    @Test
    void repliesGoOldestFirstButTheOneThatWasPutLastGoesLast() {
        KeptReplies replies = new KeptReplies();
        TreeMap<Long, Kept> model = new TreeMap<>();
        long next = Integer.MAX_VALUE - 500L;
        long newest = 0;
        for (int step = 1; step < 3000; step++) {
            long some = next - random.nextInt(40);
            int choice = random.nextInt(10);
            if (choice < 5) {
                next += random.nextInt(3);
                newest = choice == 0 ? some : next;
                replies.put(newest, reply(step));
                model.put(newest, reply(step));
            } else if (choice == 5) {
                replies.remove(some);
                model.remove(some);
            } else if (!model.isEmpty()) {
                replies.removeOldest();
                model.remove(
                        model.firstKey() == newest && model.size() > 1 ? model.higherKey(newest) : model.firstKey());
            }
            assertThat(replies.get(some)).isEqualTo(model.get(some));
            assertThat(replies.stream().toList()).isEqualTo(List.copyOf(model.values()));
            assertThat(replies.bytes())
                    .isEqualTo(model.values().stream().mapToLong(Kept::bytes).sum());
        }
    }

    @Test
    void anIdKeepsItsSerialNumberAsTheWindowTurnsAndGrowsAndIsFoundUntilItIsDropped() {
        IdWindow window = new IdWindow();
        List<UUID> added = new ArrayList<>();
        int dropped = 0;
        for (int step = 0; step < 3000; step++) {
            if (window.isFull() && window.size() > 0 && random.nextInt(200) > 0) {
                assertThat(window.dropOldest()).isEqualTo(added.get(dropped++));
            } else if (window.isFull()) {
                window.growUpTo(window.size() + 7);
            }
            added.add(new UUID(random.nextLong(), random.nextLong()));
            window.add(added.get(step), CallId.Fingerprints.ANY, 0, new CallId.Message(1, false));

            int asked = Math.max(0, step - random.nextInt(2 * window.size()));
            int place = window.find(added.get(asked));
            assertThat(place == IdWindow.ABSENT ? 0 : window.serial(place)).isEqualTo(asked < dropped ? 0 : asked + 1);
        }
    }
}
