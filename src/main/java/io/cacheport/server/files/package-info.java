/** Files that a crash leaves whole. */
@NullMarked
package io.cacheport.server.files;

import org.jspecify.annotations.NullMarked;
