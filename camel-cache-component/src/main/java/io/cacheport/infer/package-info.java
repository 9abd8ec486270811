/** Makes a sheet for a sample file. */
@NullMarked
package io.cacheport.infer;

import org.jspecify.annotations.NullMarked;
