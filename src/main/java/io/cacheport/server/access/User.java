package io.cacheport.server.access;

/**
 * Somebody who has logged in.
 *
 * @param name the name in the users file
 * @param role what they may do
 */
public record User(String name, Role role) {}
