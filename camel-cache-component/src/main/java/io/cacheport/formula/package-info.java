/** Compiling and evaluating the expressions of computed fields. It knows nothing of sheets. */
@NullMarked
package io.cacheport.formula;

import org.jspecify.annotations.NullMarked;
