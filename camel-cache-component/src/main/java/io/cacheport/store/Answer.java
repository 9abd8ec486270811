package io.cacheport.store;

import io.cacheport.table.Fault;
import io.cacheport.table.Outcome;
import io.cacheport.table.Page;
import io.cacheport.table.Row;
import io.cacheport.table.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** What a shard says to a {@link Command}. */
sealed interface Answer {

    record Done(Outcome outcome) implements Answer {
        @Override
        public long bytes() {
            return Answer.super.bytes() + bytes(outcome.rows()) + bytes(outcome.departed());
        }

        private static long bytes(List<Row> rows) {
            long bytes = 0;
            for (Row row : rows) {
                bytes += row.entry().size() + 64;
            }
            return bytes;
        }
    }

    /** Nothing changed. */
    record Refused(List<Fault> faults) implements Answer {}

    record Cleared(int entries) implements Answer {}

    record Paged(Page page) implements Answer {}

    /** The shard's sheet, as JSON, and the epoch that calls must carry while it is in force. */
    record Described(long epoch, String sheet) implements Answer {}

    record Measured(Size size, boolean hasExpired) implements Answer {}

    /** The call's epoch is not the shard's, or the call is an echo. Nothing changed. */
    record Stale() implements Answer {}

    /** There is no such shard. */
    record Missing() implements Answer {}

    /** Estimates the heap that keeping this takes. */
    default long bytes() {
        return 128;
    }

    static void write(DataOutput out, Answer answer) throws IOException {
        if (answer instanceof Done done) {
            out.writeByte('D');
            Wire.writeOutcome(out, done.outcome);
        } else if (answer instanceof Refused refused) {
            out.writeByte('R');
            Wire.writeList(out, refused.faults, Wire::writeFault);
        } else if (answer instanceof Cleared cleared) {
            out.writeByte('C');
            out.writeInt(cleared.entries);
        } else if (answer instanceof Paged paged) {
            out.writeByte('P');
            Wire.writePage(out, paged.page);
        } else if (answer instanceof Described described) {
            out.writeByte('E');
            out.writeLong(described.epoch);
            Wire.writeText(out, described.sheet);
        } else if (answer instanceof Measured measured) {
            out.writeByte('Z');
            out.writeLong(measured.size.entries());
            out.writeLong(measured.size.bytes());
            out.writeLong(measured.size.discardedWrites());
            out.writeBoolean(measured.hasExpired);
        } else {
            out.writeByte(answer instanceof Stale ? 'S' : 'M');
        }
    }

    static Answer read(DataInput in) throws IOException {
        return switch (in.readByte()) {
            case 'D' -> new Done(Wire.readOutcome(in));
            case 'R' -> new Refused(Wire.readList(in, Wire::readFault));
            case 'C' -> new Cleared(in.readInt());
            case 'P' -> new Paged(Wire.readPage(in));
            case 'E' -> new Described(in.readLong(), Wire.readText(in));
            case 'Z' -> new Measured(new Size(in.readLong(), in.readLong(), in.readLong()), in.readBoolean());
            case 'S' -> new Stale();
            case 'M' -> new Missing();
            default -> throw new IOException("An answer of an unknown kind; do all servers run the same Cacheport?");
        };
    }
}
