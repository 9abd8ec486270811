/** A server's side of the feeds of the {@code changes} and {@code evicted} ports. */
@NullMarked
package io.cacheport.store.feed;

import org.jspecify.annotations.NullMarked;
