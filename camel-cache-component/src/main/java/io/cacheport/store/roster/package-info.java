/** Who may serve: the servers that hold a majority of an agreed roster, or those that a database has seated. */
@NullMarked
package io.cacheport.store.roster;

import org.jspecify.annotations.NullMarked;
