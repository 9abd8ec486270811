package io.cacheport.table;

import java.util.List;

/**
 * What came of a request.
 *
 * @param rows the reply
 * @param changes what it did to the table, in order
 */
public record Outcome(List<Row> rows, List<Change> changes) {}
