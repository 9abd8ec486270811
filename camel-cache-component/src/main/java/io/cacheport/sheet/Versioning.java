package io.cacheport.sheet;

import java.time.Duration;

/**
 * How a table tells a late or repeated change from a new one.
 *
 * @param field the data field that rises with each change of an entry
 * @param rememberDeletes how long the version of a delete is kept
 */
public record Versioning(Field field, Duration rememberDeletes) {}
