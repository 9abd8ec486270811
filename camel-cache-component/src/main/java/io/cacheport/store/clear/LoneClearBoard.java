package io.cacheport.store.clear;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The board of a server that has no cluster. It keeps the requests, but has nobody to tell or to hear from. */
public final class LoneClearBoard implements ClearBoard {
    private final Map<String, ClearRequest> requests = new ConcurrentHashMap<>();

    @Override
    public boolean isShared() {
        return false;
    }

    @Override
    public ClearRequest lastRequest(String cache) {
        return requests.getOrDefault(cache, ClearRequest.NONE);
    }

    @Override
    public Map<String, ClearRequest> lastRequests() {
        return Map.copyOf(requests);
    }

    @Override
    public boolean replace(String cache, ClearRequest expected, ClearRequest next) {
        return expected.equals(ClearRequest.NONE)
                ? requests.putIfAbsent(cache, next) == null
                : requests.replace(cache, expected, next);
    }

    @Override
    public void onRequest(Runnable listener) {}

    @Override
    public void announce(String cache) {}

    @Override
    public void onAnnouncement(Consumer<String> listener) {}

    @Override
    public void post(ServerReport report) {}

    @Override
    public List<ServerReport> reports() {
        return List.of();
    }

    @Override
    public void close() {}
}
