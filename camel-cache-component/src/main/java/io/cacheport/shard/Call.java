package io.cacheport.shard;

import org.jspecify.annotations.Nullable;

/**
 * A command on its way to a shard.
 *
 * @param command what is asked
 * @param epoch which sheet the caller believes the shard has
 * @param id what a repeat of the call is known by, if it may be repeated
 */
public record Call(Command command, long epoch, @Nullable CallId id) {}
