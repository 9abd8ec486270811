package io.cacheport.store;

import io.cacheport.table.Row;
import java.util.List;

/**
 * A table's answer to a request.
 *
 * @param rows the reply
 * @param count how many entries the request wrote, deleted or cleared
 * @param version the sequence number of its commit, or 0 if it made none; with several shards, the last one's
 * @param time the time by that shard's clock
 * @param isRepeat whether an earlier sending of the request was applied, so that this is its answer again
 */
public record Receipt(List<Row> rows, int count, long version, long time, boolean isRepeat) {}
