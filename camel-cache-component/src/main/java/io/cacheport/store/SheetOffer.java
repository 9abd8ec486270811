package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Command;
import io.cacheport.shard.Response;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.SheetMigration;
import io.cacheport.table.Fault;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server's sheet, beside what a running shard has said of its own. */
record SheetOffer(Sheet ours, Sheet running, Response.Described described) {

    static SheetOffer of(Sheet ours, Response.Described described) {
        return new SheetOffer(
                ours, described.sheet().equals(ours.toJson()) ? ours : Sheet.stored(described.sheet()), described);
    }

    /** Whether the two sheets differ only in what each server may have its own way. */
    boolean isInForce() {
        return SheetMigration.hashOf(running) == SheetMigration.hashOf(ours);
    }

    boolean isReplaced() {
        return described.replaced().contains(ours);
    }

    /**
     * Returns the sheet to run with if ours has been replaced.
     *
     * @throws SheetException if our own settings don't suit the shard's sheet
     */
    Sheet toYieldTo() {
        return new SheetMigration(running, ours).currentInPlaceOfOffered();
    }

    /**
     * Returns the sheet that the shard is to adopt, or null if ours is in force.
     *
     * @throws SheetException if a running shard can't make the change
     */
    @Nullable
    Sheet toAdopt() {
        SheetMigration migration = new SheetMigration(running, ours);
        migration.checkWhileRunning();
        return isInForce() ? null : migration.merged();
    }

    /**
     * Checks that a server could start with a sheet, and changes nothing.
     *
     * @throws SheetException if not
     */
    static void check(Sheet sheet, Transport shard) {
        if (shard.send(new Call(new Command.Describe())) instanceof Response.Described described) {
            SheetOffer offer = of(sheet, described);
            if (offer.isReplaced()) {
                offer.toYieldTo();
                return;
            }
            Sheet merged = offer.toAdopt();
            if (merged != null
                    && shard.send(new Call(new Command.CheckSheet(merged))) instanceof Response.Refused refused) {
                throw refusal(refused.faults());
            }
        }
    }

    static SheetException refusal(List<Fault> faults) {
        return new SheetException(faults.stream().map(Fault::reason).toList());
    }
}
