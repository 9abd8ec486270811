/** Reading, comparing and wording values. It knows nothing of sheets. */
@NullMarked
package io.cacheport.value;

import org.jspecify.annotations.NullMarked;
