package io.cacheport.store.hazelcast;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.hazelcast.core.EntryEvent;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryAddedListener;
import com.hazelcast.map.listener.EntryUpdatedListener;
import com.hazelcast.topic.ITopic;
import io.cacheport.shard.codec.Codec;
import io.cacheport.store.Cluster;
import io.cacheport.store.clear.ClearBoard;
import io.cacheport.store.clear.ClearRequest;
import io.cacheport.store.clear.ServerReport;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps clear requests and the servers' reports in two maps, and announces clears on a topic. */
public final class HazelcastClearBoard implements ClearBoard {
    public static final String REQUESTS = "cacheport.clears";

    private static final Logger LOG = LoggerFactory.getLogger(HazelcastClearBoard.class);
    private static final long REPORT_SECONDS = 7;

    private final HazelcastStore store;
    private final IMap<String, ClearRequestValue> requests;

    /** Keyed by a random name that a server picks at each start. */
    private final IMap<String, PostValue> reports;

    private final ITopic<String> announcements;
    private final List<UUID> announcementListeners = new CopyOnWriteArrayList<>();
    private final String reportKey = UUID.randomUUID().toString();
    private final List<UUID> requestListeners = new CopyOnWriteArrayList<>();

    HazelcastClearBoard(HazelcastStore store) {
        this.store = store;
        this.requests = store.map(REQUESTS);
        this.reports = store.map("cacheport.servers");
        this.announcements = store.hazelcast().getTopic("cacheport.cleared");
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public ClearRequest lastRequest(String cache) {
        ClearRequestValue stored = store.fetch(requests, cache);
        return stored == null ? ClearRequest.NONE : stored.value();
    }

    /** A query, as a get might be answered by a client's near cache, which can be seconds behind. */
    @Override
    public Map<String, ClearRequest> lastRequests() {
        return store.call(requests::entrySet).stream()
                .collect(toMap(Map.Entry::getKey, request -> request.getValue().value()));
    }

    @Override
    public boolean replace(String cache, ClearRequest expected, ClearRequest next) {
        return store.call(() -> expected.equals(ClearRequest.NONE)
                ? requests.putIfAbsent(cache, new ClearRequestValue(next)) == null
                : requests.replace(cache, new ClearRequestValue(expected), new ClearRequestValue(next)));
    }

    @Override
    public void onRequest(Runnable listener) {
        requestListeners.add(requests.addEntryListener(new Listener(listener), false));
    }

    @Override
    public void announce(String cache) {
        var unused = announcements.publishAsync(cache);
    }

    @Override
    public void onAnnouncement(Consumer<String> listener) {
        announcementListeners.add(
                announcements.addMessageListener(message -> listener.accept(message.getMessageObject())));
    }

    @Override
    public void post(ServerReport report) {
        HazelcastInstance hazelcast = store.hazelcast();
        PostValue post = new PostValue(new Post(
                Cluster.isMember(hazelcast)
                        ? hazelcast.getLocalEndpoint().getUuid().toString()
                        : null,
                report));
        store.call(() -> {
            reports.set(reportKey, post, REPORT_SECONDS, TimeUnit.SECONDS);
            return post;
        });
    }

    /** The report of a member that has left is passed over, though it has yet to lapse. */
    @Override
    public List<ServerReport> reports() {
        Set<String> members = store.hazelcast().getCluster().getMembers().stream()
                .map(member -> member.getUuid().toString())
                .collect(toSet());
        return store.call(reports::values).stream()
                .map(PostValue::value)
                .filter(post -> post.member() == null || members.contains(post.member()))
                .map(Post::report)
                .toList();
    }

    @Override
    public void close() {
        try {
            requestListeners.forEach(requests::removeEntryListener);
            announcementListeners.forEach(announcements::removeMessageListener);
            reports.delete(reportKey);
        } catch (HazelcastException | IllegalStateException e) {
            LOG.debug("This server can't withdraw its status, which will lapse", e);
        }
    }

    /** A report, and the member that has posted it, which is null for a client. */
    record Post(@Nullable String member, ServerReport report) {}

    static final class PostValue extends Encoded<Post> {
        private static final Codec<Post> CODEC = Codec.<Post>of(
                        (out, post) -> {
                            Codec.TEXT.writeOptional(out, post.member());
                            ServerReport.CODEC.write(out, post.report());
                        },
                        in -> new Post(Codec.TEXT.readOptional(in), ServerReport.CODEC.read(in)))
                .versioned();

        PostValue() {
            this(null);
        }

        PostValue(@Nullable Post post) {
            super(CODEC, post);
        }
    }

    private record Listener(Runnable heard)
            implements EntryAddedListener<String, ClearRequestValue>, EntryUpdatedListener<String, ClearRequestValue> {
        @Override
        public void entryAdded(EntryEvent<String, ClearRequestValue> event) {
            heard.run();
        }

        @Override
        public void entryUpdated(EntryEvent<String, ClearRequestValue> event) {
            heard.run();
        }
    }
}
