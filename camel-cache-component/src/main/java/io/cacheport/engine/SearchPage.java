package io.cacheport.engine;

import io.cacheport.store.TableClient;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Page;
import io.cacheport.table.TextSearch;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A page of the entries that match a {@link TextSearch}, in key order. A search reads a snapshot of each shard, as an export
 * does, so no write waits while it looks at every value.
 *
 * @param total how many match, on all pages
 */
public record SearchPage(Page page, long total) {
    /** Returns up to {@code limit} matches from after a key, or with no key from the first. */
    public static SearchPage of(TableClient table, String text, @Nullable Entry after, int limit) {
        TextSearch search = new TextSearch(table.sheet(), text);
        if (search.matchesAll()) {
            return new SearchPage(table.page(after, limit), table.size().entries());
        }
        SearchPage found = new SearchPage(new Page(List.of(), List.of(), false), 0);
        for (int shard = 0; shard < table.shards(); shard++) {
            SearchPage before = found;
            found = table.snapshot(
                    shard,
                    Collector.of(
                            () -> new SearchPage[] {before},
                            (soFar, part) -> soFar[0] = soFar[0].with(
                                    part.entries().stream().filter(search).toList(), table.key(), after, limit),
                            (first, second) -> first,
                            soFar -> soFar[0]));
        }
        return found;
    }

    /** Takes in more matches. Once some have been left off the page, none that follows its last entry can be on it. */
    private SearchPage with(List<Entry> matches, Key key, @Nullable Entry after, int limit) {
        List<Entry> entries = new ArrayList<>(page.entries());
        for (Entry match : matches) {
            if ((after == null || key.compare(match, after) > 0)
                    && (!page.hasMore() || key.compare(match, page.last()) < 0)) {
                entries.add(match);
            }
        }
        entries.sort(key);
        Page lowest = Page.of(entries.iterator(), limit);
        return new SearchPage(
                new Page(lowest.entries(), List.of(), page.hasMore() || lowest.hasMore()), total + matches.size());
    }
}
