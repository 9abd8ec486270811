/** The {@code cache:} component and its ports. */
@NullMarked
package io.cacheport.camel;

import org.jspecify.annotations.NullMarked;
