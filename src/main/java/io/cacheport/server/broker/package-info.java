/** Artemis: the embedded broker, the way to any broker, and the names and bodies of what is on one. */
@NullMarked
package io.cacheport.server.broker;

import org.jspecify.annotations.NullMarked;
