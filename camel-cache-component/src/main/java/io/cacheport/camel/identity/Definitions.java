package io.cacheport.camel.identity;

import org.apache.camel.NamedNode;
import org.apache.camel.support.ObjectHelper;
import org.jspecify.annotations.Nullable;

/** Reads the definitions of routes and their steps. */
final class Definitions {
    private Definitions() {}

    /** Reads an option of a step by name, as Camel's versions differ in the types of their model. */
    static @Nullable Object option(Object definition, String name) {
        try {
            return ObjectHelper.invokeMethodSafe("get" + name, definition);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This version of Camel has no option " + name + " on " + definition, e);
        }
    }

    /** Returns the route that a step is in, or the handler if that belongs to no one route. */
    static NamedNode outermost(NamedNode step) {
        NamedNode parent = step.getParent();
        return parent == null ? step : outermost(parent);
    }

    /** Whether a step is inside one of this type, at any depth. */
    static boolean isInside(NamedNode step, String type) {
        NamedNode parent = step.getParent();
        return parent != null && (parent.getShortName().equals(type) || isInside(parent, type));
    }
}
