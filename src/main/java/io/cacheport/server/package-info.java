/** Starts the parts of a server in their order, and stops them. */
@NullMarked
package io.cacheport.server;

import org.jspecify.annotations.NullMarked;
