package io.cacheport.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.shard.CallId;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.sharding.Placement;
import io.cacheport.store.sharding.ShardRouter;
import io.cacheport.table.Key;
import io.cacheport.table.Messages;
import io.cacheport.table.request.Intent;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stored key or id is looked for in the shard that its hash gives. The values are those of release 0.2.0. */
class PlacementTest {
    /** So many that a shard's number shows nearly all of the hash. */
    private static final int SHARDS = 1_000_000_007;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'type':'string'                     | 'A'                                    | 991328614
            'type':'string'                     | 'longer than seven bytes, é😀'         | 711580610
            'type':'string','ignoreCase':'simple'| 'Straße ẞ ÉÇ İı ΣΟΦΟΣς ǅ K Ж 𐐀'        | 911602397
            'type':'string','ignoreCase':true   | 'Straße ẞ ÉÇ İı ΣΟΦΟΣς ǅ K Ж 𐐀'        | 516208192
            'type':'int'                        | -7                                     | 163360173
            'type':'long'                       | 9007199254740993                       | 962412929
            'type':'decimal'                    | 12.500                                 | 320924288
            'type':'double'                     | 1e21                                   | 946598825
            'type':'boolean'                    | true                                   | 855124189
            'type':'date'                       | '2027-01-31'                           | 519046316
            'type':'timestamp'                  | '2027-01-31T09:30:00.120+01:00'        | 142490949
            'type':'timestamp','truncate':'day' | '2027-01-31T09:30:00Z'                 | 617319768
            'type':'ip'                         | '2001:DB8:0::1'                        | 573673661
            """)
    void aKeyKeepsItsShard(String field, String value, int shard) {
        Sheet sheet = Sheet.stored(("{'name':'t','fields':[{'name':'a','key':true," + field
                        + "},{'name':'v','type':'int'},{'name':'b','key':true,'type':'string'}]}")
                .replace('\'', '"'));
        String message = "{'a':" + value + ",'b':'B','v':1}";

        assertThat(Placement.shardOf(
                        Messages.request(sheet, Intent.PUT, message)
                                .steps()
                                .get(0)
                                .entry(),
                        Key.ofShardBy(sheet),
                        SHARDS))
                .isEqualTo(shard);
    }

    @Test
    void aRequestIdKeepsTheShardThatChecksIt() {
        assertThat(Stream.of("a", "b", "c", "é")
                        .map(id -> ShardRouter.order(CallId.of(new RequestId(id, null), 0), 251)[0]))
                .containsExactly(178, 166, 190, 161);
    }
}
