package io.cacheport.simulation;

import java.util.ArrayList;
import java.util.List;

/** One life of a process. Its events wait while it is paused, and never happen once it is dead. */
final class Machine {
    final String name;
    final List<Runnable> backlog = new ArrayList<>();
    int pauses;
    boolean isDead;

    Machine(String name) {
        this.name = name;
    }

    boolean isAwake() {
        return !isDead && pauses == 0;
    }
}
