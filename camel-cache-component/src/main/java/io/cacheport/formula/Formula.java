package io.cacheport.formula;

import io.cacheport.value.Numbers;
import io.cacheport.value.ValueException;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The compiled expression of a computed field. It is a pure function of the entry, and its work is bounded. */
public final class Formula {

    /** The stored text of an entry's fields. */
    public interface Values {
        /** Returns the text of the field at a position, or null if it has no value. */
        @Nullable
        String text(int position);
    }

    /** A part of an expression, over the stored text of the fields as now given and as they were. */
    interface Term {
        @Nullable
        Object evaluate(Values given, Values stored);
    }

    private final Operand field;
    private final Term term;
    private final List<Operand> inputs;

    Formula(Operand field, Term term, List<Operand> inputs) {
        this.inputs = inputs;
        this.field = field;
        this.term = term;
    }

    /** Returns the field that this computes. */
    public Operand field() {
        return field;
    }

    /** Returns the fields whose new values the formula reads. */
    public List<Operand> inputs() {
        return inputs;
    }

    /** Whether the field at a position is one of its {@link #inputs}. */
    public boolean reads(int position) {
        for (Operand input : inputs) {
            if (input.position() == position) {
                return true;
            }
        }
        return false;
    }

    /**
     * Computes the field.
     *
     * @param given the fields as the write gives them, with the computed fields above this one
     * @param stored the fields as they were before the write
     * @return the text to store, or null for no value
     * @throws ValueException if there is no result, or it does not fit the field
     */
    public @Nullable String evaluate(Values given, Values stored) {
        Object result = term.evaluate(given, stored);
        if (result instanceof BigDecimal number && field.decimal()) {
            return Numbers.withinLimits(number).toPlainString();
        }
        return result == null ? null : field.toStored().apply(Operations.text(result));
    }
}
