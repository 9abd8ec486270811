package io.cacheport.server.access;

import io.cacheport.value.Words;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Finds a user's roles for caches that the server does not have. Such a role is no fault, as its cache may come later or run
 * on another server. But {@code prises=none} must not leave {@code prices} open. So a role also holds for a cache whose name it
 * misses by a slip, if that takes rights away and the user has no role of their own for that cache.
 */
final class MistypedCaches {
    private MistypedCaches() {}

    /** Returns the user with such roles added, and reports each name that is no cache. */
    static User guard(User user, Set<String> caches, Consumer<String> warnings) {
        Map<String, Role> roles = new HashMap<>(user.caches());
        user.caches().forEach((typed, role) -> {
            if (caches.contains(typed)) {
                return;
            }
            String place = user.name() + " has the role " + role + " for " + Words.quote(typed);
            warnings.accept(place + ", which is no cache of this server"
                    + (caches.isEmpty() ? "" : "; " + Words.didYouMean(typed, caches)));
            for (String cache : caches) {
                if (Words.isNearMiss(typed, cache)
                        && !user.caches().containsKey(cache)
                        && !role.includes(roles.getOrDefault(cache, user.role()))) {
                    roles.put(cache, role);
                    warnings.accept(place + ", and so for " + Words.quote(cache)
                            + " too; mend the name, or give that cache a role of its own");
                }
            }
        });
        return new User(user.name(), user.role(), roles);
    }
}
