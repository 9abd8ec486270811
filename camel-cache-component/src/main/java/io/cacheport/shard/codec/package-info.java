/** The forms of a shard's values as bytes: those that servers send each other, and those that are stored. */
@NullMarked
package io.cacheport.shard.codec;

import org.jspecify.annotations.NullMarked;
