/** What the formats share: a message's body and options, walking its records, and collecting a reply. */
@NullMarked
package io.cacheport.format.common;

import org.jspecify.annotations.NullMarked;
