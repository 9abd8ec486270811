package io.cacheport.camel.identity;

import static io.cacheport.camel.identity.Definitions.option;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.BinaryPredicate;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.NamedRoute;
import org.apache.camel.support.ConstantExpressionAdapter;
import org.apache.camel.support.ObjectHelper;
import org.jspecify.annotations.Nullable;

/**
 * Tells from its definition that a route is <i>closed</i>: it can neither reach a cache nor give its message a request id.
 *
 * <p>Any code of the application's could do both, and so could another route, which may be replaced at any time. So a route
 * is closed only if all its steps, expressions and endpoints are listed here, and nothing hooks into them. Whatever is
 * unknown leaves it open, which costs only time.
 */
final class RouteReach {
    private static final Set<String> LANGUAGES =
            Set.of("constant", "exchangeProperty", "header", "simple", "tokenize", "variable");

    /** The options of the language tokenize that may hold functions of Simple. */
    private static final List<String> TOKENS = List.of("Token", "EndToken", "Group", "InheritNamespaceTagName");

    /** An endpoint that starts no route here, and names no bean. */
    private static final Pattern ENDPOINT = Pattern.compile("(amqp|file|https?|jms|kafka|log):[^#]*");

    /** The functions of Simple that call no method, which could be handed the exchange. */
    private static final Pattern READ =
            Pattern.compile("\\$\\{(body|exchangeId|routeId|(exchangeProperty|headers?|variable)\\.[\\w-]+)}");

    /** Another function, a placeholder, a text from elsewhere, or a header of Cacheport's. */
    private static final Pattern UNKNOWN_TEXT = Pattern.compile("(?i)\\$|\\{\\{|resource:|CamelCache");

    /** The options by which a step or an error handler is given the application's code. */
    private static final Pattern HOOK = Pattern.compile("get\\w*(Strategy|Prepare|Processor|Ref|Predicate)\\w*");

    private static final ClassValue<List<Method>> HOOKS = new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
            return Stream.of(type.getMethods())
                    .filter(getter -> getter.getParameterCount() == 0
                            && HOOK.matcher(getter.getName()).matches())
                    .toList();
        }
    };

    /** What a route's definition refers to if it names no error handler. */
    private static final String NO_REFERENCE = "CamelDefaultErrorHandlerBuilder";

    @GuardedBy("this")
    private final Set<NamedNode> openRoutes = Collections.newSetFromMap(new WeakHashMap<>());

    /**
     * The steps of closed routes that Camel has yet to build. Judging a route for each of its steps would make a long one
     * slow to start. A step that is not here is new, or is built again, so its route may have been changed.
     */
    @GuardedBy("this")
    private final Set<NamedNode> unbuilt = Collections.newSetFromMap(new WeakHashMap<>());

    /** Whether a step that Camel is building is in a closed route. */
    synchronized boolean isClosed(CamelContext context, NamedNode step) {
        NamedNode top = Definitions.outermost(step);
        if (openRoutes.contains(top)) {
            return false;
        }
        if (unbuilt.remove(step)) {
            return true;
        }
        List<NamedNode> steps = new ArrayList<>();
        if (top instanceof NamedRoute
                && areClosed(option(top, "Outputs"), steps)
                && hasPlainErrorHandler(context, top)) {
            unbuilt.addAll(steps);
            unbuilt.remove(step);
            return true;
        }
        openRoutes.add(top);
        return false;
    }

    private static boolean hasPlainErrorHandler(CamelContext context, NamedNode route) {
        Object handler = option(route, "ErrorHandlerFactory");
        if (handler != null
                && handler.getClass().getSimpleName().equals("RefErrorHandlerDefinition")
                && NO_REFERENCE.equals(option(handler, "Ref"))) {
            handler = context.getCamelContextExtension().getErrorHandlerFactory();
        }
        return handler == null
                || (handler.getClass().getSimpleName().matches("(Default|No)ErrorHandler(Builder|Definition)")
                        && !hasHook(handler));
    }

    /** Camel puts {@code onException}, {@code onCompletion} and interceptors among the steps of each route that has them. */
    private static boolean areClosed(@Nullable Object steps, List<NamedNode> seen) {
        return steps instanceof List<?> all
                && all.stream()
                        .allMatch(step -> step instanceof NamedNode node && isClosedStep(node, seen) && !hasHook(node));
    }

    private static boolean isClosedStep(NamedNode step, List<NamedNode> seen) {
        seen.add(step);
        return switch (step.getShortName()) {
            case "choice" ->
                areClosed(option(step, "WhenClauses"), seen) && areClosed(options(step, List.of("Otherwise")), seen);
            case "multicast", "otherwise" -> areClosed(option(step, "Outputs"), seen);
            case "filter", "loop", "split", "when" ->
                isPlain(option(step, "Expression")) && areClosed(option(step, "Outputs"), seen);
            case "setBody", "transform" -> isPlain(option(step, "Expression"));
            case "setHeader", "setProperty", "setVariable" ->
                isPlainText(option(step, "Name")) && isPlain(option(step, "Expression"));
            case "log" -> isPlainText(option(step, "Message")) && option(step, "LogLanguage") == null;
            case "to" ->
                option(step, "EndpointUri") instanceof String uri
                        && ENDPOINT.matcher(uri).matches()
                        && isPlainText(uri);
            case "removeHeader", "removeHeaders", "removeProperty", "removeVariable", "stop" -> true;
            default -> false;
        };
    }

    private static boolean hasHook(Object definition) {
        return HOOKS.get(definition.getClass()).stream()
                .anyMatch(getter -> ObjectHelper.invokeMethod(getter, definition) != null);
    }

    /** Whether an expression or a predicate only reads the exchange. */
    private static boolean isPlain(@Nullable Object expression) {
        if (expression instanceof BinaryPredicate comparison) {
            return isPlain(comparison.getLeft()) && isPlain(comparison.getRight());
        }
        if (expression == null || !expression.getClass().getPackageName().equals("org.apache.camel.model.language")) {
            return expression instanceof ConstantExpressionAdapter;
        }
        if (option(expression, "Language") instanceof String language && !language.isEmpty()) {
            return LANGUAGES.contains(language)
                    && options(expression, language.equals("tokenize") ? TOKENS : List.of("Expression")).stream()
                            .allMatch(RouteReach::isPlainText);
        }
        // The Java DSL wraps what it is given in a definition that has no language.
        List<Object> wrapped = options(expression, List.of("Predicate", "ExpressionValue", "ExpressionType"));
        return !wrapped.isEmpty() && wrapped.stream().allMatch(RouteReach::isPlain);
    }

    private static List<Object> options(Object definition, List<String> names) {
        return names.stream()
                .flatMap(name -> Stream.ofNullable(option(definition, name)))
                .toList();
    }

    private static boolean isPlainText(@Nullable Object text) {
        return text instanceof String given
                && !UNKNOWN_TEXT.matcher(READ.matcher(given).replaceAll("")).find();
    }
}
