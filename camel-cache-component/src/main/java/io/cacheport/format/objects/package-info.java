/** Messages that are Java objects. They are read as the JSON that they would be, so this builds on {@code json}. */
@NullMarked
package io.cacheport.format.objects;

import org.jspecify.annotations.NullMarked;
