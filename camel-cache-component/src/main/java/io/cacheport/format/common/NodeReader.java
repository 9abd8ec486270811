package io.cacheport.format.common;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves once through a document that is a tree: JSON's members, or XML's elements and attributes. The reader is always
 * at a node, and each method moves it to the end of that node.
 *
 * @param <E> what its parser throws
 */
public interface NodeReader<E extends Exception> {
    /** What to do at a node. It must take the reader to the node's end. */
    interface Visitor<E extends Exception> {
        /** Reads the node. */
        void visit() throws E;
    }

    /** What to do at a member. It must take the reader to the member's end. */
    interface MemberVisitor<E extends Exception> {
        /** Reads the member. An attribute's name starts with {@code @}. */
        void visit(String name) throws E;
    }

    /** What to do with a value that has no members, where a record may be one. */
    interface PlainVisitor {
        /**
         * Returns whether the value is taken as a record.
         *
         * @param text the value, or null for none
         * @param isText whether the format says that it is text, whatever it looks like
         */
        boolean visit(@Nullable String text, boolean isText, boolean isInList);
    }

    /**
     * Visits the node if it has members, or else each such item of a list. At the start of a document, that is each of its roots.
     *
     * @param strict whether any other value but null is a fault, unless {@code plain} takes it
     */
    void forEachObject(boolean strict, Visitor<E> visitor, @Nullable PlainVisitor plain) throws E;

    /** Visits the members of a node that has some. */
    void forEachMember(MemberVisitor<E> visitor) throws E;

    /** Passes over the node. */
    void skip() throws E;

    /** Gives a sink the values that some paths lead to from the node, which has a name. */
    void collect(String name, PathTree paths, Consumer<PathTree.Found> sink) throws E;
}
