package io.cacheport.server.http;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The first few names in a message that no field has taken, for a header of the reply. A proxy may allow all headers only 4 KiB. */
final class IgnoredNames implements Consumer<String> {
    private static final int MOST_NAMES = 12;
    private static final int LONGEST_NAME = 60;
    private static final int LONGEST_HEADER = 2000;

    private final Set<String> names = new LinkedHashSet<>();

    @Override
    public void accept(String name) {
        if (names.size() <= MOST_NAMES) {
            names.add(name);
        }
    }

    HttpReply addTo(HttpReply reply) {
        if (names.isEmpty()) {
            return reply;
        }
        String all = names.stream().limit(MOST_NAMES).map(IgnoredNames::encoded).collect(Collectors.joining(", "));
        String shown = all.length() > LONGEST_HEADER ? all.substring(0, all.lastIndexOf(", ", LONGEST_HEADER)) : all;
        boolean hasMore = names.size() > MOST_NAMES || shown.length() < all.length();
        return reply.with("Cacheport-Ignored", hasMore ? shown + ", ..." : shown);
    }

    private static String encoded(String name) {
        String cut = name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) + "…" : name;
        return HttpReply.percentEncoded(cut);
    }
}
