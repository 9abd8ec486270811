/** Building a request from the names and values of a message. */
@NullMarked
package io.cacheport.table.request;

import org.jspecify.annotations.NullMarked;
