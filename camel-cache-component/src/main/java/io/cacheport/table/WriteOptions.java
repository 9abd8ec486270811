package io.cacheport.table;

import org.jspecify.annotations.Nullable;

/**
 * What an entry of a message says of its write or delete, beside its values.
 *
 * @param condition what the stored entry must be like
 * @param life the milliseconds for which the written entry lasts, or 0 for the sheet's own expiry
 */
public record WriteOptions(@Nullable Condition condition, long life) {
    public static final WriteOptions NONE = new WriteOptions(null, 0);
}
