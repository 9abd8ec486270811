package io.cacheport.table;

import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cacheport.format.json.JsonRows;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.table.request.Intent;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplyRoomTest {
    private final TableUnderTest table = new TableUnderTest(pairs());

    private Outcome deleteAll(ReplyRoom room) {
        Request all = Messages.request(table.table.sheet(), Intent.DELETE, "{'$all':true}");
        return table.table.apply(new Request(all.steps(), room), 0, Table.GrowthLimit.NONE);
    }

    @ParameterizedTest
    @CsvSource({"aaaaaaaaaa, 2", "aaaaaaaaaé, 2", "aaaaaaaaaж, 4", "\\u0001\\u0001\\u0001\\u0001\\u0001, 2"})
    void aReplyThatDoesNotFitChangesNothingAndAsksForWhatItsTextTakes(String piece, int bytesPerCharacter)
            throws IOException {
        for (int k = 0; k < 200; k++) {
            table.input("{'k':" + k + ",'v':'" + piece.repeat(100) + "'}");
        }
        ReplyRoom small = new ReplyRoom(1000, Long.MAX_VALUE, 70, false);
        long needed = small.heapFor(catchThrowableOfType(MoreRoomNeeded.class, () -> deleteAll(small))
                .size());

        assertThatThrownBy(() -> deleteAll(small.holding(needed - 1))).isInstanceOf(MoreRoomNeeded.class);
        assertThatThrownBy(() -> deleteAll(new ReplyRoom(1000, needed - 1, 70, false)))
                .isInstanceOf(Rejection.class);
        assertThat(table.all()).hasSize(200);

        long text = JsonRows.text(
                        table.table.sheet(), deleteAll(small.holding(needed)).rows())
                .length();
        assertThat(needed).isBetween(text * bytesPerCharacter, text * bytesPerCharacter * 5 / 4);
    }
}
