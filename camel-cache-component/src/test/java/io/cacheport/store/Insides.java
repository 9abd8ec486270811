package io.cacheport.store;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.cacheport.store.clear.ClearRequest;
import io.cacheport.store.hazelcast.ClearRequestValue;
import io.cacheport.store.hazelcast.HazelcastClearBoard;
import io.cacheport.store.hazelcast.HazelcastStore;
import io.cacheport.store.hazelcast.MapCheck;
import java.util.List;

/** What tests of other packages may see of a store. */
public final class Insides {
    private Insides() {}

    public static IMap<String, byte[]> chunks(HazelcastStore store, String cache) {
        return store.map(MapCheck.CHUNKS + cache);
    }

    /** Asks for a clear as a server would whose signal nobody hears, and whose clock says 1970. */
    public static void clearUnheard(HazelcastInstance member, String cache) {
        member.getMap(HazelcastClearBoard.REQUESTS).destroy(); // the listeners of a map end with it
        member.getMap(HazelcastClearBoard.REQUESTS)
                .set(
                        cache,
                        new ClearRequestValue(
                                new ClearRequest(List.of(new ClearRequest.Clear("token", "token", 0, false)), 0)));
    }
}
