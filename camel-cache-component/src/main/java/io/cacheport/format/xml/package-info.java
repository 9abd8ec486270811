/** Messages and replies in XML. */
@NullMarked
package io.cacheport.format.xml;

import org.jspecify.annotations.NullMarked;
