/** Requests, rules, rows, and the table that they act on. Plain Java, with no clock, thread or wire. */
@NullMarked
package io.cacheport.table;

import org.jspecify.annotations.NullMarked;
