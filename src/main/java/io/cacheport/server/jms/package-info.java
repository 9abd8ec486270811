/** The queues and topics that are the ports of the caches. */
@NullMarked
package io.cacheport.server.jms;

import org.jspecify.annotations.NullMarked;
