/** Messages and replies in CSV and TSV, as spreadsheets save them. */
@NullMarked
package io.cacheport.format.csv;

import org.jspecify.annotations.NullMarked;
