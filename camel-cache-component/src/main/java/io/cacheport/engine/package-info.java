/** Running caches: their counters, loaders, sources, feeds, sweeps, exports and clears. It knows nothing of Camel. */
@NullMarked
package io.cacheport.engine;

import org.jspecify.annotations.NullMarked;
