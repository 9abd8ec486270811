package io.cacheport.format.common;

import io.cacheport.table.Rejection;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.NodePath;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** How far the path of a message's records has led, and what stood where it did not go on. */
public final class RecordSearch {
    private final NodePath records;
    private final BitSet hasOthers = new BitSet();
    private final BitSet hasStep = new BitSet();
    private @Nullable NodePath meant;
    private int meantAt = -1;

    /** Takes the path. */
    public RecordSearch(NodePath records) {
        this.records = records;
    }

    /** An object has the member that the path goes on with. */
    public void found(int level) {
        hasStep.set(level);
    }

    /** An object has something else. */
    public void missed(int level) {
        hasOthers.set(level);
    }

    /** An object has a member of another name. */
    public void passed(int level, String name) {
        NodePath other = hasStep.get(level) || level <= meantAt ? null : records.meantFor(level, name);
        if (other != null) {
            meant = other;
            meantAt = level;
        }
    }

    /**
     * Ends the search. An order may well have no lines to enrich, but one that has them under a like name shows a slip.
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
