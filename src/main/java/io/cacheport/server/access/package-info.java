/** Who may do what on a server: users, their roles on the broker, and the key for TLS. */
@NullMarked
package io.cacheport.server.access;

import org.jspecify.annotations.NullMarked;
