/** Messages to requests and rows back to messages: the choice of a format, and what the formats share. */
@NullMarked
package io.cacheport.format;

import org.jspecify.annotations.NullMarked;
