package io.cacheport.server.routes;

import java.util.Objects;

/** Run by .ci/postgresql, which starts an empty database for it. Its name keeps it out of Maven's own choice of tests. */
class PostgresqlRoutes extends DatabaseRoutes {

    @Override
    String url() {
        return Objects.requireNonNull(System.getProperty("postgresql.url"), "Run this through .ci/postgresql");
    }

    @Override
    String schema(String script) {
        return script;
    }

    @Override
    String clearRequest() {
        return "SELECT clear_cache_request(?)";
    }
}
