/** Messages to requests and rows back to messages: the choice of a format, and the schemas of messages. */
@NullMarked
package io.cacheport.format;

import org.jspecify.annotations.NullMarked;
