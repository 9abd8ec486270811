/** Writes a table as a workbook. */
@NullMarked
package io.cacheport.format.workbook;

import org.jspecify.annotations.NullMarked;
