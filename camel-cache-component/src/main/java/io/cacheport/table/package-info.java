/** Requests, rules, rows, and the table that they act on. Plain Java, and deterministic. */
@NullMarked
package io.cacheport.table;

import org.jspecify.annotations.NullMarked;
