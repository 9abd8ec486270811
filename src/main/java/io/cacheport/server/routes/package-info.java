/** Beans for users' routes, where Camel's own components fall short. */
@NullMarked
package io.cacheport.server.routes;

import org.jspecify.annotations.NullMarked;
