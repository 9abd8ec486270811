/** Opens the files that are not plain text of a format: archives, workbooks and properties. */
@NullMarked
package io.cacheport.format.file;

import org.jspecify.annotations.NullMarked;
