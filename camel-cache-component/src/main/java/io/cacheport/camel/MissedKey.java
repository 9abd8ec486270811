package io.cacheport.camel;

import java.time.Instant;
import java.util.Map;

/**
 * A key that lookups have asked a table for in vain.
 *
 * @param key the key fields by name, as Java values
 * @param count how often this server has missed it. Among very many missing keys, that may be too low
 * @param last when it last did
 */
public record MissedKey(Map<String, Object> key, long count, Instant last) {}
