/** The HTTP API and the console. {@link io.cacheport.server.http.HttpApi} says how a request is served. */
@NullMarked
package io.cacheport.server.http;

import org.jspecify.annotations.NullMarked;
