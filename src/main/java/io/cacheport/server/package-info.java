/** The command line, and the server that it starts. */
@NullMarked
package io.cacheport.server;

import org.jspecify.annotations.NullMarked;
