/** Running caches: their registry, loaders, counters, sweeps and clears. It knows nothing of Camel. */
@NullMarked
package io.cacheport.engine;

import org.jspecify.annotations.NullMarked;
