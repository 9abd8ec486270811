/** The commands of {@code cacheport}, and how its process ends. */
@NullMarked
package io.cacheport.server.cli;

import org.jspecify.annotations.NullMarked;
