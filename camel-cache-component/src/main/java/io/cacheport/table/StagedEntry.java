package io.cacheport.table;

/**
 * An entry of a table that is to replace another.
 *
 * @param index its place in its message, from 0
 * @param line the line that it starts on, or 0 if its format has no use for lines
 * @param life its own time to live in milliseconds, or 0
 */
public record StagedEntry(int index, int line, Entry entry, long life) {}
