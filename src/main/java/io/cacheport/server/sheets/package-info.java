/** Keeps a server's caches in step with its sheet files. */
@NullMarked
package io.cacheport.server.sheets;

import org.jspecify.annotations.NullMarked;
