/** Documents of any size under string keys, kept in chunks in ordinary Hazelcast maps. */
@NullMarked
package io.cacheport.documents;

import org.jspecify.annotations.NullMarked;
