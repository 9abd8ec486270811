/** Thread pools that cost an idle server next to nothing. */
@NullMarked
package io.cacheport.server.threads;

import org.jspecify.annotations.NullMarked;
