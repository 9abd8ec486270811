package io.cacheport.sheet;

import io.cacheport.formula.Formula;

/**
 * A rule that every entry must keep.
 *
 * @param rule gives "true" or "false" for an entry as a write would leave it
 * @param message what a sender is told if it is false
 */
public record EntryCheck(Formula rule, String message) {}
