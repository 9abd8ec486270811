/** Messages and replies in JSON and JSON Lines. */
@NullMarked
package io.cacheport.format.json;

import org.jspecify.annotations.NullMarked;
