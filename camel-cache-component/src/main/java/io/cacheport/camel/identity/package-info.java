/** Which message a write belongs to, and from which place in its routes it comes. */
@NullMarked
package io.cacheport.camel.identity;

import org.jspecify.annotations.NullMarked;
