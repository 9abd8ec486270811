package io.cacheport.table;

import java.util.List;

/**
 * What came of a request.
 *
 * @param rows the reply
 * @param departed the entries that the threshold or expiry removed on the way, numbered from 0
 * @param version a number that grows as the table changes
 */
public record Outcome(List<Row> rows, List<Row> departed, long version) {}
