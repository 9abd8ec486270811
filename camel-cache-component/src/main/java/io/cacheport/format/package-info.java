/** Messages to requests and rows back to messages. Each format has a package below this one, and this one holds what
 * they share. Only {@link io.cacheport.format.Format} and {@link io.cacheport.format.MessageSchemas} name them. */
@NullMarked
package io.cacheport.format;

import org.jspecify.annotations.NullMarked;
