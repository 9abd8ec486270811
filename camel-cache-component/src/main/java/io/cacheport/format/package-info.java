/** Messages to requests and rows back to messages, in each format. */
@NullMarked
package io.cacheport.format;

import org.jspecify.annotations.NullMarked;
