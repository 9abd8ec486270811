package io.cacheport.simulation;

import io.cacheport.documents.Content;
import io.cacheport.documents.Document;
import io.cacheport.documents.Documents;
import io.cacheport.memory.Reservation;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.ChunkHeap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * A persistent document is whole, and no older than the last save that was answered. In the end, the database has no
 * chunks but its own. A sender saves one version after another, and repeats each under its id until it is answered.
 * Every server sweeps, and no heap keeps a chunk, so each read shows what the database has.
 */
final class DocumentsStayWhole implements Check {
    static final List<String> SHARDS = List.of("files/0", "files/heads/0");

    private static final Sheet SHEET =
            Sheet.named("files").kind(Sheet.Kind.DOCUMENTS).persist().build();

    /** Shorter than many faults, so that savers are taken for dead. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    private final World world;
    private final Scheduler scheduler;
    private final Map<Server, Documents> opened = new LinkedHashMap<>();
    private long answered;
    private long reads;
    private boolean isStopping;

    DocumentsStayWhole(World world) {
        this.world = world;
        this.scheduler = world.scheduler;
    }

    @Override
    public void onStart(Server server) {
        while (!Server.succeeds(() ->
                opened.put(server, new Documents(SHEET, server.transports, new NoHeap(), expired -> {}, GRACE)))) {
            scheduler.sleep(Duration.ofSeconds(1));
        }
        while (true) {
            Server.succeeds(opened.get(server)::sweep);
            scheduler.sleep(scheduler.between(100, 900));
        }
    }

    @Override
    public void start() {
        repeat(this::save);
        repeat(this::read);
    }

    /** No call waits for the one before, so calls overlap while servers are slow. */
    private void repeat(BiConsumer<Server, Documents> call) {
        if (isStopping) {
            return;
        }
        scheduler.after(scheduler.between(5, 900), world.outside, () -> repeat(call));
        List<Server> servers =
                world.servers().stream().filter(opened::containsKey).toList();
        if (!servers.isEmpty()) {
            Server server = scheduler.anyOf(servers);
            scheduler.start(
                    server.member.machine, () -> Server.succeeds(() -> call.accept(server, opened.get(server))));
        }
    }

    private void save(Server server, Documents documents) {
        long version = answered + 1;
        try {
            documents.save("k", Content.text("" + version, null), 1, false, new RequestId("save " + version, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        answered = Math.max(answered, version);
    }

    private void read(Server server, Documents documents) {
        long before = answered;
        try (Reservation room = server.member.host.budget().newReservation()) {
            Document document = documents.read("k", false, room);
            long version = document == null ? 0 : Long.parseLong((String) document.data());
            Check.that(
                    version >= before && version <= answered + 1,
                    "%s reads version %d of a document, after %d was answered",
                    server.member.id,
                    version,
                    before);
            reads++;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void afterHealing() {
        long saves = answered;
        long readsBefore = reads;
        world.eventually("more saves and reads", () -> answered >= saves + 3 && reads >= readsBefore + 3);
        isStopping = true;
        scheduler.sleep(Duration.ofSeconds(30));
        int chunks = world.database.count("cacheport_chunks");
        Check.that(chunks == 1, "the database has %d chunks for a document of one", chunks);
    }

    private static final class NoHeap implements ChunkHeap {
        @Override
        public boolean put(String name, byte[] chunk) {
            return true;
        }

        @Override
        public byte[] get(String name) {
            return null;
        }

        @Override
        public boolean isWhole() {
            return true;
        }

        @Override
        public void remove(List<String> names) {}

        @Override
        public Set<String> names() {
            return Set.of();
        }
    }
}
