package io.cacheport.simulation;

import io.cacheport.shard.RequestId;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.TableClient;
import io.cacheport.table.Fault;
import io.cacheport.table.Messages;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.request.Intent;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A message for several shards is applied whole and once, or not at all. Senders move money between a few accounts, under a
 * check, and each transfer also adds 1 to a receipt of its own. In the end every balance must be what the receipts say.
 *
 * <p>Half of the senders repeat a transfer under its id until it is answered. The others have no ids and never repeat one,
 * so only the servers can complete it.
 */
final class TransfersStayWhole implements Check {
    static final List<String> SHARD_NAMES = List.of("ledger/0", "ledger/1", "ledger/2");

    private static final int SHARDS = SHARD_NAMES.size();
    private static final int ACCOUNTS = 6;
    private static final int SENDERS = 4;
    private static final int OPENING_BALANCE = 100;
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private record Transfer(String receipt, String from, String to, int amount) {}

    private final World world;
    final Sheet sheet;
    private final List<Sender> senders;
    private final Map<String, Transfer> transfers = new HashMap<>();
    private final Set<String> answered = new HashSet<>();
    private final Set<String> rejected = new HashSet<>();
    private boolean isStopping;

    /** The calls that have begun on each server and not ended. Those of a dead one never will. */
    private final Map<Server, Integer> underWay = new HashMap<>();

    TransfersStayWhole(World world) {
        this.world = world;
        this.sheet = sheet(world.isPersistent, world.size == 5);
        this.senders = IntStream.range(0, SENDERS)
                .mapToObj(sender -> new Sender(sender % 2 == 0))
                .toList();
    }

    static Sheet sheet(boolean isPersistent, boolean isReplicated) {
        return sheet(isPersistent, isReplicated, false, false).shards(SHARDS).build();
    }

    /** All the ledger's sheets have its fields in the same places. */
    static SheetBuilder sheet(boolean isPersistent, boolean isReplicated, boolean ignoresCase, boolean hasIndex) {
        SheetBuilder sheet = Sheet.named("ledger").key("account", FieldType.STRING);
        (ignoresCase ? sheet.ignoreCase() : sheet).data("amount", FieldType.INT);
        (hasIndex ? sheet.index() : sheet)
                .computed("total", FieldType.INT, "COALESCE(_cacheValue, 0) + amount")
                .check("total >= 0", "no overdraft")
                .scope(isReplicated ? Sheet.Scope.REPLICATED : Sheet.Scope.CLUSTER);
        return isPersistent ? sheet.persist() : sheet;
    }

    @Override
    public void onStart(Server server) {
        server.open(sheet);
        server.tasks.every(Duration.ofSeconds(5), () -> server.table(sheet).sweep());
    }

    @Override
    public void start() {
        world.eventually("a server to open the ledger", () -> world.anyServerWith(sheet) != null);
        Server server = world.anyServerWith(sheet);
        String opening = IntStream.range(0, ACCOUNTS)
                .mapToObj(account -> entry("a" + account, OPENING_BALANCE))
                .collect(Collectors.joining());
        call(server, () -> server.table(sheet).apply(request(opening), null), () -> {});
        world.eventually("the opening balances", this::isQuiet);
        senders.forEach(Sender::send);
    }

    private static String entry(String account, int amount) {
        return "{'account':'" + account + "','amount':" + amount + "}";
    }

    private Request request(String json) {
        return Messages.request(sheet, Intent.INPUT, json);
    }

    private void call(Server server, Runnable call, Runnable then) {
        underWay.merge(server, 1, Integer::sum);
        world.scheduler.start(server.member.machine, () -> {
            Server.succeeds(call);
            underWay.merge(server, -1, Integer::sum);
            then.run();
        });
    }

    private boolean isQuiet() {
        return world.servers().stream().allMatch(server -> underWay.getOrDefault(server, 0) == 0);
    }

    /** It waits only briefly for a server, so old attempts may still arrive. */
    private final class Sender {
        private final boolean hasIds;
        private Transfer unanswered;
        private long attempt;
        private int answers;

        Sender(boolean hasIds) {
            this.hasIds = hasIds;
        }

        void send() {
            if (isStopping) {
                return;
            }
            long current = attempt;
            world.scheduler.after(PATIENCE, world.outside, () -> goOnFrom(current));
            Server server = world.anyServerWith(sheet);
            if (server != null) {
                Transfer transfer = hasIds && unanswered != null ? unanswered : next();
                unanswered = transfer;
                call(server, () -> apply(server.table(sheet), transfer), () -> goOnFrom(current));
            }
        }

        private Transfer next() {
            int from = world.scheduler.random.nextInt(ACCOUNTS);
            int to = (from + world.scheduler.random.nextInt(1, ACCOUNTS)) % ACCOUNTS;
            Transfer transfer =
                    new Transfer("r" + transfers.size(), "a" + from, "a" + to, world.scheduler.random.nextInt(1, 60));
            transfers.put(transfer.receipt, transfer);
            return transfer;
        }

        private void goOnFrom(long ended) {
            if (ended == attempt) {
                attempt++;
                world.scheduler.after(
                        world.scheduler.between(0, world.scheduler.oneIn(2) ? 5 : 2000), world.outside, this::send);
            }
        }

        private void apply(TableClient table, Transfer transfer) {
            Request request = request(entry(transfer.receipt, 1)
                    + entry(transfer.to, transfer.amount)
                    + entry(transfer.from, -transfer.amount));
            boolean wasAnswered = answered.contains(transfer.receipt);
            try {
                List<Row> rows = table.apply(request, hasIds ? new RequestId(transfer.receipt, null) : null)
                        .rows();
                Check.that(
                        rows.size() == 3 && Copies.totalOf(rows.get(0).entry()) == 1,
                        "%s was answered %s",
                        transfer,
                        Messages.show(sheet, rows));
                answered.add(transfer.receipt);
            } catch (Rejection e) {
                Check.that(e.code() == Fault.Code.CHECK_FAILED && !wasAnswered, "%s was rejected: %s", transfer, e);
                if (!hasIds) {
                    rejected.add(transfer.receipt); // under an id, an earlier attempt may yet be applied
                }
            }
            unanswered = transfer.equals(unanswered) ? null : unanswered;
            answers++;
        }
    }

    @Override
    public void afterHealing() {
        for (Sender sender : senders) {
            int before = sender.answers;
            world.eventually("more transfers of each sender", () -> sender.answers >= before + 2);
        }
        isStopping = true;
        world.eventually("the last transfers", this::isQuiet);
        world.scheduler.sleep(Duration.ofSeconds(15)); // for the sweeps
        Server server = world.anyServerWith(sheet);
        Map<String, Long> totals = new TreeMap<>();
        call(server, () -> read(server.table(sheet), totals), () -> {});
        world.eventually("the balances", this::isQuiet);
        checkBooks(totals);
    }

    private void read(TableClient table, Map<String, Long> totals) {
        for (int shard = 0; shard < table.shards(); shard++) {
            Check.that(table.settle(shard), "shard %d still has a prepared part", shard);
        }
        table.apply(request("{'$all':true}"), null)
                .rows()
                .forEach(row -> totals.put(row.entry().text(0), Copies.totalOf(row.entry())));
    }

    private void checkBooks(Map<String, Long> totals) {
        Map<String, Long> expected = new TreeMap<>();
        IntStream.range(0, ACCOUNTS).forEach(account -> expected.put("a" + account, (long) OPENING_BALANCE));
        for (Transfer transfer : transfers.values()) {
            long times = totals.getOrDefault(transfer.receipt, 0L);
            long least = answered.contains(transfer.receipt) ? 1 : 0;
            long most = rejected.contains(transfer.receipt) ? 0 : 1;
            Check.that(times >= least && times <= most, "%s was applied %d times", transfer, times);
            expected.merge(transfer.from, -times * transfer.amount, Long::sum);
            expected.merge(transfer.to, times * transfer.amount, Long::sum);
        }
        totals.keySet().removeAll(transfers.keySet());
        Check.that(totals.equals(expected), "the balances are %s, but the receipts say %s", totals, expected);
    }
}
