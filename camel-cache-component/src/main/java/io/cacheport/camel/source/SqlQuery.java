package io.cacheport.camel.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.value.Words;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;

/**
 * What a {@code sql:} source asks, and of which database. The query never passes through Camel, which would decode
 * {@code %20} and turn {@code #} into {@code ?}.
 */
record SqlQuery(String text, DataSource database) {
    /**
     * Matches trailing options. A question mark inside a literal or a quoted name has a quote after it, and one that is
     * an operator has no {@code name=}.
     */
    private static final Pattern OPTIONS = Pattern.compile("\\?([a-zA-Z][\\w.]*=[^'\"?]*)$");

    static SqlQuery of(CamelContext context, String uri, UnaryOperator<String> besideSheet)
            throws IOException, SQLException {
        Matcher options = OPTIONS.matcher(uri);
        boolean hasOptions = options.find();
        for (String option : hasOptions ? options.group(1).split("&") : new String[0]) {
            String name = option.split("=", 2)[0];
            if (!name.equalsIgnoreCase("dataSource")) {
                throw new SQLException("a sql: source has no option but dataSource; take out " + Words.quote(name)
                        + ", or run the query in a route and make that the source");
            }
        }
        String query =
                uri.substring(0, hasOptions ? options.start() : uri.length()).replaceFirst("^sql:(//)?", "");
        // camel-sql finds the database as it would for a route: by the option, its own setting or the only bean.
        Endpoint endpoint = context.getEndpoint("sql:source" + (hasOptions ? options.group() : ""));
        if (!(PluginHelper.getBeanIntrospection(context).getOrElseProperty(endpoint, "dataSource", "", false)
                instanceof DataSource database)) {
            throw new SQLException("there is no DataSource; define one as a bean, or name it with ?dataSource=#name");
        }
        return new SqlQuery(
                ResourceHelper.hasScheme(query) ? read(context, besideSheet.apply(query)) : query, database);
    }

    private static String read(CamelContext context, String resource) throws IOException {
        try (InputStream in = ResourceHelper.resolveMandatoryResourceAsInputStream(context, resource)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
