/** One message to a port: reading it, carrying it out and wording the reply. */
@NullMarked
package io.cacheport.camel.operation;

import org.jspecify.annotations.NullMarked;
