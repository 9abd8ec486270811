package io.cacheport.table;

import io.cacheport.sheet.Sheet;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * The table: a state machine with no clock, thread or lock of its own. Two tables that are given the same calls hold
 * the same entries in the same order, which is how a backup follows its owner. A call that throws changes nothing.
 */
public final class Table {

    private static final int FEW_ENTRIES = 4096;

    final Key key;
    final Loads loads;
    Settings settings;
    Contents contents;

    /** Grows with every change, and stamps the removal order. */
    long version;

    /** The latest time seen, so that a clock that steps back can't disorder the entries. */
    private long time;

    private Pages pages;

    /** Makes an empty table. */
    public Table(Sheet sheet) {
        key = new Key(sheet);
        loads = new Loads(key);
        settings = Settings.of(sheet);
        contents = new Contents(sheet, key);
        pages = new Pages(key, contents);
    }

    /** Whether a lookup changes a table with this sheet, by counting as an access. */
    public static boolean lookupsChange(Sheet sheet) {
        return Settings.of(sheet).lookupsChange();
    }

    /** Returns the sheet in force. */
    public Sheet sheet() {
        return settings.sheet();
    }

    /**
     * Carries out a request, whole or not at all. One that may change the table first removes what has expired.
     *
     * @param now the time in milliseconds
     * @param room the bytes by which the table may grow
     * @throws Rejection if a computed field fails, or the table or the reply would outgrow its room
     */
    public Outcome apply(Request request, long now, long room) {
        List<Step> steps = request.steps();
        boolean changes = settings.lookupsChange() || request.writes();
        int size = contents.slots.size();
        long valueBytes = contents.slots.valueBytes();
        Transaction transaction = new Transaction(this, at(now), steps.size(), request.replyRoom());
        try {
            if (changes) {
                transaction.expire();
            }
            transaction.run(steps);
            if (contents.bytes() - contents.bytes(size, valueBytes) > Math.max(room, 0)) {
                throw new Rejection(
                        Fault.Code.CACHE_FULL,
                        sheet().name() + " is full: the caches have used their share of the heap;"
                                + " delete entries, set a threshold or an expiry, or raise -Xmx");
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            contents.rollBack();
            throw e;
        }
        if (!changes) {
            return transaction.outcome();
        }
        Outcome outcome = commit(transaction, now);
        loads.after(steps, version);
        return outcome;
    }

    /** Removes what has expired, and what is over the threshold. */
    public Outcome sweep(long now) {
        Transaction transaction = new Transaction(this, at(now), 0, ReplyRoom.ROWS);
        transaction.expire();
        transaction.evictTo(settings.mostEntries());
        return commit(transaction, now);
    }

    private Outcome commit(Transaction transaction, long now) {
        Outcome outcome = transaction.outcome();
        contents.commit();
        version = outcome.version();
        time = at(now);
        if (contents.slots.size() == 0 && contents.slots.adds() > FEW_ENTRIES) {
            empty(); // gives back the arrays that the entries grew
        }
        return outcome;
    }

    /** Takes up a sheet that adds data fields after the present ones, or changes the threshold, and sweeps. */
    public Outcome adopt(Sheet sheet, long now) {
        settings = Settings.of(sheet);
        return sweep(now);
    }

    /** Removes every entry, and returns how many there were. */
    public int clear(long now) {
        int size = size(now);
        empty();
        loads.clear();
        return size;
    }

    private void empty() {
        contents = new Contents(sheet(), key);
        pages = new Pages(key, contents);
    }

    /** Whether a sweep would find an expired entry. */
    public boolean hasExpired(long now) {
        return contents.anyExpired(at(now)) != Order.END;
    }

    /** Counts the entries that have not expired. */
    public int size(long now) {
        return contents.size(at(now));
    }

    /** Estimates the heap that the table takes. */
    public long bytes() {
        return contents.bytes() + loads.bytes();
    }

    /** Returns the page of entries that follows a place, which is no access to them. */
    public Page page(Page.Place after, int limit, long now) {
        return pages.after(after, limit, at(now));
    }

    private long at(long now) {
        return Math.max(time, now);
    }

    /** Writes the whole table for {@link #read}. Indexes are left out; they are built again when asked for. */
    public void write(DataOutput out) throws IOException {
        Wire.writeText(out, sheet().toJson());
        out.writeLong(version);
        out.writeLong(time);
        contents.write(out);
        loads.write(out);
    }

    /** Reads what {@link #write} wrote. */
    public static Table read(DataInput in) throws IOException {
        Table table = new Table(Sheet.parse(Wire.readText(in)));
        table.version = in.readLong();
        table.time = in.readLong();
        table.contents.read(in);
        table.loads.read(in);
        return table;
    }
}
