/** The one client through which JMS, HTTP and {@code apply} send messages to caches. */
@NullMarked
package io.cacheport.server.port;

import org.jspecify.annotations.NullMarked;
