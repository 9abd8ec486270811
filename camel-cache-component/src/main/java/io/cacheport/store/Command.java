package io.cacheport.store;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Page;
import io.cacheport.table.Request;
import io.cacheport.table.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What a caller asks of a shard. */
sealed interface Command {

    /** Whether the shard may change, so that its backup must follow. */
    default boolean changes() {
        return true;
    }

    /** Makes the shard, with this first epoch, unless it exists. */
    record Create(Sheet sheet, long epoch) implements Command {}

    /** Puts a sheet in force that the caller has merged with the running one. */
    record Adopt(Sheet sheet) implements Command {}

    record Apply(Request request, boolean changes) implements Command {}

    record Clear() implements Command {}

    record Sweep() implements Command {}

    /** A command that only looks. */
    sealed interface Query extends Command {
        @Override
        default boolean changes() {
            return false;
        }
    }

    record Describe() implements Query {}

    record Measure() implements Query {}

    record Walk(Page.Place after, int limit) implements Query {}

    static void write(DataOutput out, Command command) throws IOException {
        if (command instanceof Apply apply) {
            out.writeByte('A');
            Wire.writeRequest(out, apply.request);
            out.writeBoolean(apply.changes);
        } else if (command instanceof Create create) {
            out.writeByte('N');
            Wire.writeText(out, create.sheet.toJson());
            out.writeLong(create.epoch);
        } else if (command instanceof Adopt adopt) {
            out.writeByte('O');
            Wire.writeText(out, adopt.sheet.toJson());
        } else if (command instanceof Walk walk) {
            out.writeByte('W');
            Wire.writePlace(out, walk.after);
            out.writeInt(walk.limit);
        } else if (command instanceof Query) {
            out.writeByte(command instanceof Describe ? 'E' : 'Z');
        } else {
            out.writeByte(command instanceof Clear ? 'C' : 'S');
        }
    }

    static Command read(DataInput in) throws IOException {
        return switch (in.readByte()) {
            case 'A' -> new Apply(Wire.readRequest(in), in.readBoolean());
            case 'N' -> new Create(Sheet.parse(Wire.readText(in)), in.readLong());
            case 'O' -> new Adopt(Sheet.parse(Wire.readText(in)));
            case 'W' -> new Walk(Wire.readPlace(in), in.readInt());
            case 'E' -> new Describe();
            case 'Z' -> new Measure();
            case 'C' -> new Clear();
            case 'S' -> new Sweep();
            default -> throw new IOException("A command of an unknown kind; do all servers run the same Cacheport?");
        };
    }
}
