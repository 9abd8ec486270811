/** The clock and the background tasks. Both are passed in, so that a test or a simulation can run time itself. */
@NullMarked
package io.cacheport.time;

import org.jspecify.annotations.NullMarked;
