package io.cacheport.store;

import io.cacheport.table.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A command on its way to a shard.
 *
 * @param command what is asked
 * @param epoch which sheet the caller believes the shard has
 * @param ticket what a repeat of the call is known by, if it may be repeated
 */
record Call(Command command, long epoch, @Nullable Ticket ticket) {

    void write(DataOutput out) throws IOException {
        Command.write(out, command);
        out.writeLong(epoch);
        Wire.writeOptional(out, ticket, Ticket::write);
    }

    static Call read(DataInput in) throws IOException {
        return new Call(Command.read(in), in.readLong(), Wire.readOptional(in, Ticket::read));
    }
}
