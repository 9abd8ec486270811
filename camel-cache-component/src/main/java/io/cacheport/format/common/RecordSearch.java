package io.cacheport.format.common;

import io.cacheport.table.Rejection;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.NodePath;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Tracks how far the {@code records} path leads in a message, and what was found where it stopped. */
public final class RecordSearch {
    private final NodePath records;
    private final BitSet hasOthers = new BitSet();
    private final BitSet hasStep = new BitSet();
    private @Nullable NodePath meant;
    private int meantAt = -1;

    /** Starts a search along a path. */
    public RecordSearch(NodePath records) {
        this.records = records;
    }

    /** Records that an object has the member that the path names at this level. */
    public void found(int level) {
        hasStep.set(level);
    }

    /** Records that an object has other content at this level. */
    public void missed(int level) {
        hasOthers.set(level);
    }

    /** Records a member of another name, in case the path is a misspelling of it. */
    public void passed(int level, String name) {
        NodePath other = hasStep.get(level) || level <= meantAt ? null : records.meantFor(level, name);
        if (other != null) {
            meant = other;
            meantAt = level;
        }
    }

    /**
     * Ends the search. A message may well have no records to enrich, but records under a similar name point to a typo.
     *
     * @throws Rejection if the path is misspelt, or leads nowhere and the request {@link RequestBuilder#needsRecords}
     */
    public void check(RequestBuilder request) {
        if (meant != null && !hasStep.get(meantAt)) {
            throw MessageRejections.misspeltRecords(request, records, meant);
        }
        hasOthers.andNot(hasStep);
        if (request.needsRecords() && !hasOthers.isEmpty()) {
            throw MessageRejections.noRecords(request, records, hasOthers.nextSetBit(0));
        }
    }
}
