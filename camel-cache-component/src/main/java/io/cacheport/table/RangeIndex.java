package io.cacheport.table;

import static io.cacheport.table.KeyIndex.NONE;

import io.cacheport.sheet.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Finds the range that starts last among those that hold a value, in logarithmic time however the ranges nest or overlap.
 *
 * <p>It is an interval tree: an AVL tree of the slots, in the order of the other key fields and then the start. Each node also
 * knows the slot of its subtree that reaches furthest, in the order of the other key fields and then the end. A search skips
 * every subtree whose furthest range does not reach the value.
 */
final class RangeIndex implements MatchIndex {
    // The offsets of a node's four numbers, which lie side by side in one array.
    private static final int LEFT = 0;
    private static final int RIGHT = 1;
    private static final int FURTHEST = 2;
    private static final int HEIGHT = 3;
    private static final int NODE = 4;

    private final Slots slots;
    private final RangeEnds ends;
    private final Key others;
    private final Key byStart;
    private int[] nodes = new int[0];
    private int root = NONE;

    /**
     * Makes an empty index.
     *
     * @param others the key fields except the start
     */
    RangeIndex(List<Field> others, Field start, RangeEnds ends, Slots slots) {
        List<Field> startLast = new ArrayList<>(others);
        startLast.add(start);
        this.slots = slots;
        this.ends = ends;
        this.others = new Key(others);
        this.byStart = new Key(startLast);
    }

    @Override
    public boolean isMovedBy(Entry before, Entry after) {
        return ends.compare(before, after) != 0;
    }

    @Override
    public void add(int slot, Entry entry) {
        if (nodes.length <= slot * NODE) {
            nodes = Arrays.copyOf(nodes, (slot + slot / 4 + 1) * NODE);
        }
        set(slot, LEFT, NONE);
        set(slot, RIGHT, NONE);
        measure(slot);
        root = insert(root, slot, entry);
    }

    private int insert(int node, int slot, Entry entry) {
        if (node == NONE) {
            return slot;
        }
        int side = byStart.compare(entry, slots.entry(node)) < 0 ? LEFT : RIGHT;
        set(node, side, insert(get(node, side), slot, entry));
        set(node, FURTHEST, further(get(node, FURTHEST), slot));
        measureHeight(node);
        return balanced(node);
    }

    @Override
    public void remove(Entry entry) {
        root = delete(root, entry);
    }

    private int delete(int node, Entry entry) {
        int order = byStart.compare(entry, slots.entry(node));
        if (order != 0) {
            int side = order < 0 ? LEFT : RIGHT;
            set(node, side, delete(get(node, side), entry));
            return balanced(measure(node));
        }
        int next = get(node, RIGHT);
        if (next == NONE) {
            return get(node, LEFT);
        }
        while (get(next, LEFT) != NONE) {
            next = get(next, LEFT);
        }
        set(next, RIGHT, delete(get(node, RIGHT), slots.entry(next)));
        set(next, LEFT, get(node, LEFT));
        return balanced(measure(next));
    }

    @Override
    public int find(Entry fullKey, IntPredicate isLive) {
        return lastHolding(root, fullKey, isLive);
    }

    private int lastHolding(int subtree, Entry probe, IntPredicate isLive) {
        int node = subtree;
        while (node != NONE && byStart.compare(slots.entry(node), probe) > 0) {
            node = get(node, LEFT);
        }
        if (node == NONE) {
            return NONE;
        }
        int later = lastHolding(get(node, RIGHT), probe, isLive);
        return later != NONE ? later : lastHoldingFrom(node, probe, isLive);
    }

    /** Searches a node that starts at or below the probe, and its left subtree. */
    private int lastHoldingFrom(int node, Entry probe, IntPredicate isLive) {
        return reaches(node, probe) && isLive.test(node) ? node : lastHoldingIn(get(node, LEFT), probe, isLive);
    }

    /** Searches a subtree all of whose ranges start at or below the probe. */
    private int lastHoldingIn(int node, Entry probe, IntPredicate isLive) {
        if (node == NONE || !reaches(get(node, FURTHEST), probe)) {
            return NONE;
        }
        int later = lastHoldingIn(get(node, RIGHT), probe, isLive);
        return later != NONE ? later : lastHoldingFrom(node, probe, isLive);
    }

    private boolean reaches(int slot, Entry probe) {
        Entry range = slots.entry(slot);
        return ends.reaches(range, probe) && others.same(probe, range);
    }

    private int further(int slot, int other) {
        return compareEnds(slots.entry(other), slots.entry(slot)) > 0 ? other : slot;
    }

    /** Orders by the other key fields, and then by the end. */
    private int compareEnds(Entry first, Entry second) {
        int order = others.compare(first, second);
        return order != 0 ? order : ends.compare(first, second);
    }

    /** Rebalances a subtree whose sides differ in height by two at most, and returns its new root. */
    private int balanced(int node) {
        int tilt = height(get(node, LEFT)) - height(get(node, RIGHT));
        if (Math.abs(tilt) < 2) {
            return node;
        }
        int high = tilt > 0 ? LEFT : RIGHT;
        int child = get(node, high);
        if (height(get(child, opposite(high))) > height(get(child, high))) {
            set(node, high, raise(child, opposite(high)));
        }
        return raise(node, high);
    }

    /** Rotates a node's child on one side into its place, and returns the child. */
    private int raise(int node, int side) {
        int child = get(node, side);
        set(node, side, get(child, opposite(side)));
        set(child, opposite(side), measure(node));
        return measure(child);
    }

    private static int opposite(int side) {
        return side == LEFT ? RIGHT : LEFT;
    }

    /** Works out a node's height and furthest slot from its children's, and returns the node. */
    private int measure(int node) {
        int furthest = node;
        for (int side = LEFT; side <= RIGHT; side++) {
            int child = get(node, side);
            furthest = child == NONE ? furthest : further(furthest, get(child, FURTHEST));
        }
        set(node, FURTHEST, furthest);
        measureHeight(node);
        return node;
    }

    private void measureHeight(int node) {
        set(node, HEIGHT, 1 + Math.max(height(get(node, LEFT)), height(get(node, RIGHT))));
    }

    private int height(int node) {
        return node == NONE ? 0 : get(node, HEIGHT);
    }

    private int get(int node, int place) {
        return nodes[node * NODE + place];
    }

    private void set(int node, int place, int value) {
        nodes[node * NODE + place] = value;
    }

    @Override
    public long bytes() {
        return (long) Integer.BYTES * nodes.length;
    }
}
