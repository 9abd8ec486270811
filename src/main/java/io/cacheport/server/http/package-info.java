/**
 * The HTTP API and the console. A request passes the {@link io.cacheport.server.http.Gate}, is matched to an {@link
 * io.cacheport.server.http.Operation}, and runs through that operation's Camel route.
 */
@NullMarked
package io.cacheport.server.http;

import org.jspecify.annotations.NullMarked;
