/** The one budget that says who may take how much of the heap. */
@NullMarked
package io.cacheport.memory;

import org.jspecify.annotations.NullMarked;
