package io.cacheport.store.roster;

import org.jspecify.annotations.Nullable;

/** Where a server keeps its rosters from one run to the next. */
public interface RosterStorage {
    /** Keeps nothing. */
    RosterStorage NONE = new RosterStorage() {
        @Override
        public @Nullable Rosters load() {
            return null;
        }

        @Override
        public void save(Rosters rosters) {}
    };

    /** Returns what an earlier run has saved, if anything. */
    @Nullable
    Rosters load();

    /** Keeps rosters, and returns once they would outlast a power cut. */
    void save(Rosters rosters);
}
