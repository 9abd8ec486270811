package io.cacheport.shard;

/**
 * A step of a two-phase commit across shards. It must get through whichever sheet is in force or on its way, and the
 * coordinator acts on its answer only once the database has it.
 */
public sealed interface CoordinatorCommand extends Command permits ChangeCommand, TwoPhaseCommand {
    @Override
    default boolean changes() {
        return true;
    }

    @Override
    default boolean isAwaited() {
        return changes();
    }

    @Override
    default boolean suitsAnyEpoch() {
        return true;
    }

    @Override
    default boolean waitsFor(PendingChange change) {
        return false;
    }
}
