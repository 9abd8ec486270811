package io.cacheport.table;

import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.Threshold.Remove;
import java.util.List;
import org.junit.jupiter.api.Test;

class PagesTest {
    private final TableUnderTest table = new TableUnderTest(pairs().threshold(10, Remove.LEAST_RECENTLY_UPDATED));

    private List<String> show(Page page) {
        return page.entries().stream()
                .map(entry -> Messages.show(table.table.sheet(), entry))
                .toList();
    }

    @Test
    void aWalkByAgeLosesNothingWhenItsNextEntryMoves() {
        table.input("{'k':4,'v':'a'}{'k':3,'v':'a'}{'k':2,'v':'a'}{'k':1,'v':'a'}");
        Page first = table.table.page(Page.ByAge.START, 2, 0);
        table.input("{'k':2,'v':'b'}");

        assertThat(show(first)).containsExactly("4,a", "3,a");
        assertThat(show(table.table.page(first.next(), 9, 0))).containsExactly("1,a", "2,b");
    }

    @Test
    void aWalkByKeyGoesOnWhenItsLastEntryIsDeletedAndShowsEntriesAsTheyNowStand() {
        table.input("{'k':4,'v':'a'}{'k':3,'v':'a'}{'k':2,'v':'a'}{'k':1,'v':'a'}");
        Page first = table.table.page(Page.ByKey.START, 2, 0);
        table.delete("{'k':2}{'k':3}");
        table.input("{'k':4,'v':'b'}");

        assertThat(show(first)).containsExactly("1,a", "2,a");
        assertThat(show(table.table.page(first.next(), 9, 0))).containsExactly("4,b");
    }
}
