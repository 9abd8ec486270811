package io.cacheport.store;

/**
 * What a request is answered.
 *
 * @param isRepeat whether an earlier sending of the request was applied, so that this one has changed nothing
 */
public record Answer<T>(T value, boolean isRepeat) {}
