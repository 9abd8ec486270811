package io.cacheport.formula;

import com.ezylang.evalex.Expression;
import com.ezylang.evalex.config.ExpressionConfiguration;
import com.ezylang.evalex.parser.ASTNode;
import com.ezylang.evalex.parser.ParseException;
import com.ezylang.evalex.parser.Token;
import io.cacheport.formula.Formula.Term;
import io.cacheport.value.Numbers;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compiles an expression against the fields that it may name.
 *
 * <p>EvalEx only parses, and {@link Operations} evaluates. EvalEx's own evaluator rounds sums as it rounds quotients,
 * joins text when one side of {@code +} is null, and looks names up at every call.
 */
public final class FormulaCompiler {
    private static final ExpressionConfiguration SYNTAX = ExpressionConfiguration.builder()
            .arraysAllowed(false)
            .implicitMultiplicationAllowed(false)
            .singleQuoteStringLiteralsAllowed(true)
            .build();
    private static final int LONGEST = 2000;
    private static final String CACHE_VALUE = "_cacheValue";
    private static final String STORED = "_stored";

    private final Operand target;
    private final List<Operand> fields;
    private final Consumer<String> faults;
    private final List<Operand> inputs = new ArrayList<>();

    private FormulaCompiler(Operand target, List<Operand> fields, Consumer<String> faults) {
        this.target = target;
        this.fields = fields;
        this.faults = faults;
    }

    /**
     * Compiles the expression that computes a target.
     *
     * @param faults receives each fault; if there is any, the result must not be evaluated
     */
    public static Optional<Formula> compile(
            String expression, Operand target, List<Operand> fields, Consumer<String> faults) {
        if (expression.length() > LONGEST) {
            return Optional.empty(); // the schema has reported it
        }
        ASTNode tree;
        try {
            tree = new Expression(expression, SYNTAX).getAbstractSyntaxTree();
        } catch (ParseException e) {
            faults.accept("can't be read at character " + e.getStartPosition() + ": " + e.getMessage());
            return Optional.empty();
        } catch (RuntimeException e) {
            faults.accept("is no complete expression; an example is COALESCE(_cacheValue, 0) + 1");
            return Optional.empty();
        }
        FormulaCompiler compiler = new FormulaCompiler(target, fields, faults);
        Term term = compiler.term(tree);
        return Optional.of(new Formula(target, term, List.copyOf(compiler.inputs)));
    }

    /**
     * Compiles a rule that gives "true" or "false" for a whole entry, including its computed fields. Faults are as for
     * {@link #compile}.
     */
    public static Optional<Formula> compileRule(String expression, List<Operand> fields, Consumer<String> faults) {
        Operand verdict = new Operand(fields.size(), "", true, false, text -> text, text -> {
            if (!text.equals("true") && !text.equals("false")) {
                throw ValueException.expected("true or false", text);
            }
            return text;
        });
        return compile(expression, verdict, fields, faults);
    }

    private Term term(ASTNode node) {
        Token token = node.getToken();
        String word = token.getValue();
        return switch (token.getType()) {
            case NUMBER_LITERAL -> number(word);
            case STRING_LITERAL -> constant(word);
            case VARIABLE_OR_CONSTANT -> name(word);
            case STRUCTURE_SEPARATOR -> storedField(node.getParameters());
            default ->
                operation(word, node.getParameters().stream().map(this::term).toList());
        };
    }

    private Term operation(String word, List<Term> operands) {
        Term term = Operations.of(word.toUpperCase(Locale.ROOT), operands);
        return term != null
                ? term
                : fault("uses " + word + ", which a formula can't; the functions are " + Operations.FUNCTIONS);
    }

    private Term number(String word) {
        try {
            return constant(new BigDecimal(Numbers.decimal(word)));
        } catch (ValueException e) {
            return fault("has a number that " + e.getMessage());
        }
    }

    private Term name(String word) {
        if (word.equalsIgnoreCase(CACHE_VALUE)) {
            return target.position() < fields.size()
                    ? stored(target)
                    : fault("uses " + CACHE_VALUE + ", which is for computed fields; for a value before the write use "
                            + STORED + ".NAME");
        }
        Operand field = find(word);
        if (field == null) {
            return switch (Words.fold(word)) {
                case "true" -> constant(true);
                case "false" -> constant(false);
                case "null" -> constant(null);
                default -> unknown(word);
            };
        }
        if (field.computed() && field.position() >= target.position()) {
            return fault(
                    "uses " + Words.quote(word) + ", which is not computed yet; for its value before the write use "
                            + (field.position() == target.position() ? CACHE_VALUE : STORED + "." + field.name()));
        }
        inputs.add(field);
        return (given, stored) -> field.valueIn(given);
    }

    private Term storedField(List<ASTNode> parts) {
        if (!parts.get(0).getToken().getValue().equalsIgnoreCase(STORED)) {
            return fault("has a dot that does not follow _stored, as in _stored.price");
        }
        String word = parts.get(1).getToken().getValue();
        Operand field = find(word);
        return field == null ? unknown(word) : stored(field);
    }

    private static Term stored(Operand field) {
        return (given, stored) -> field.valueIn(stored);
    }

    private @Nullable Operand find(String word) {
        return fields.stream()
                .filter(field -> Words.fold(field.name()).equals(Words.fold(word)))
                .findFirst()
                .orElse(null);
    }

    private Term unknown(String word) {
        List<String> names = new ArrayList<>(fields.stream().map(Operand::name).toList());
        names.add(CACHE_VALUE);
        return fault("uses " + Words.quote(word) + ", which is no field; " + Words.didYouMean(word, names));
    }

    private Term fault(String text) {
        faults.accept(text);
        return constant(null);
    }

    private static Term constant(@Nullable Object value) {
        return (given, stored) -> value;
    }
}
