/** Sizing a reply, so that it fits the heap that its caller holds. */
@NullMarked
package io.cacheport.table.reply;

import org.jspecify.annotations.NullMarked;
