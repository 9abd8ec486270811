/** The broker, and the queues and topics that are the caches' ports on it. */
@NullMarked
package io.cacheport.server.jms;

import org.jspecify.annotations.NullMarked;
