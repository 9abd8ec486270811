package io.cacheport.server.access;

import io.cacheport.value.Words;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Somebody who has logged in.
 *
 * @param name the name in the users file
 * @param role what they may do with the server itself, and with each cache that {@code caches} does not name
 * @param caches their roles for single caches, by name
 */
public record User(String name, Role role, Map<String, Role> caches) {
    private static final Pattern CACHE = Pattern.compile("[A-Za-z0-9_-]+");

    public User {
        caches = Collections.unmodifiableMap(new TreeMap<>(caches));
    }

    /** A user with one role for every cache. */
    public User(String name, Role role) {
        this(name, role, Map.of());
    }

    /**
     * Reads a user's roles as they are typed.
     *
     * @param ofCaches each as {@code CACHE=ROLE}
     * @throws AccessException if one is faulty
     */
    public static User of(String name, String role, List<String> ofCaches) {
        Map<String, Role> caches = new TreeMap<>();
        for (String text : ofCaches) {
            String[] parts = text.strip().split("\\s*=\\s*", 2);
            if (parts.length < 2 || !CACHE.matcher(parts[0]).matches()) {
                throw new AccessException(
                        Words.quote(text) + " is no role for a cache; write CACHE=ROLE, such as prices=write");
            }
            if (caches.put(parts[0], Role.of(parts[1])) != null) {
                throw new AccessException("The cache " + parts[0] + " is given a role twice; keep one");
            }
        }
        return new User(name, Role.of(role), caches);
    }

    /** Returns what they may do with a cache, whether it runs or not. */
    public Role roleFor(String cache) {
        return caches.getOrDefault(cache, role);
    }

    /** Whether they may know that a cache exists. */
    public boolean sees(String cache) {
        return roleFor(cache).includes(Role.READ);
    }

    /** Whether they have a role for at least one cache. */
    public boolean hasAnywhere(Role needed) {
        return role.includes(needed) || caches.values().stream().anyMatch(each -> each.includes(needed));
    }

    /** Whether they have a role for every cache, as it takes to see what mixes them. */
    public boolean hasEverywhere(Role needed) {
        return role.includes(needed) && caches.values().stream().allMatch(each -> each.includes(needed));
    }

    /** Returns the roles as the users file has them: {@code none,prices=write}. */
    public String roles() {
        return role
                + caches.entrySet().stream()
                        .map(each -> "," + each.getKey() + "=" + each.getValue())
                        .collect(Collectors.joining());
    }

    /** Describes each of the user's roles that is for none of these caches. */
    List<String> rolesOutside(Set<String> known) {
        return caches.keySet().stream()
                .filter(cache -> !known.contains(cache))
                .map(cache -> name + " has the role " + caches.get(cache) + " for " + Words.quote(cache)
                        + ", which is no cache of this server"
                        + (known.isEmpty() ? "" : "; " + Words.didYouMean(cache, known)))
                .toList();
    }
}
