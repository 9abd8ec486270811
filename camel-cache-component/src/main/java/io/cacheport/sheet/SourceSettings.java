package io.cacheport.sheet;

import io.cacheport.value.NodePath;
import java.nio.charset.Charset;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where a whole table comes from.
 *
 * @param uri a document, or an endpoint that answers with the table
 * @param refresh how often it is loaded again
 * @param records where in it the entries are
 * @param tab its worksheet, if it is a workbook
 * @param format the word for its format, where its name and content do not tell
 * @param charset its charset, where it names none
 * @param allowEmpty whether it may have no entries
 * @param maxDeletes how many entries a load may delete, if not any number
 */
public record SourceSettings(
        String uri,
        @Nullable Duration refresh,
        @Nullable NodePath records,
        @Nullable String tab,
        @Nullable String format,
        @Nullable Charset charset,
        boolean allowEmpty,
        @Nullable DeleteLimit maxDeletes) {}
