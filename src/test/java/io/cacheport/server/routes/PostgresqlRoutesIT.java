package io.cacheport.server.routes;

import io.cacheport.server.Postgresql;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
class PostgresqlRoutesIT extends DatabaseRoutes {

    @Override
    String url() {
        return System.getenv(Postgresql.URL);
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
