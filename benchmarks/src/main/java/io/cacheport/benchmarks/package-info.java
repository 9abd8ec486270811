/** Measures the cache beside the routes that people build by hand. */
@NullMarked
package io.cacheport.benchmarks;

import org.jspecify.annotations.NullMarked;
