package io.cacheport.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.shard.RequestId.Origin;
import io.cacheport.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReleasesTest {
    private static final Origin FILE = Origin.ofPending("a");
    private static final Origin OTHER = Origin.ofPending("b");

    private final List<Origin> released = new ArrayList<>();
    private boolean isAway = true;

    private final Releases releases = new Releases("totals", message -> {
        if (isAway) {
            throw new StoreException(StoreException.Kind.UNAVAILABLE, "away");
        }
        released.add(message);
    });

    @Test
    void anEqualMessageFailsUntilTheReleaseIsMadeAndNoSweepMakesItAgain() {
        releases.release(FILE);
        releases.settle(OTHER);
        assertThatThrownBy(() -> releases.settle(FILE)).isInstanceOf(StoreException.class);

        isAway = false;
        releases.settle(FILE);
        releases.settleAll();
        assertThat(released).containsExactly(FILE);
    }

    @Test
    void whatIsOwedIsMadeAtTheStop() {
        releases.release(FILE);
        isAway = false;
        releases.close();
        assertThat(released).containsExactly(FILE);
    }
}
