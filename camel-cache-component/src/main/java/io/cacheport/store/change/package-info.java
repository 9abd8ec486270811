/** How the shards of a running table change from one sheet to another, all together or not at all. */
@NullMarked
package io.cacheport.store.change;

import org.jspecify.annotations.NullMarked;
