package io.cacheport.server.routes;

class H2RoutesTest extends DatabaseRoutes {

    @Override
    String url() {
        return "jdbc:h2:mem:routes";
    }

    @Override
    String schema(String script) {
        return script.substring(0, script.indexOf("CREATE OR REPLACE FUNCTION"));
    }

    @Override
    String clearRequest() {
        return "INSERT INTO cache_clear_request (cache_name) VALUES (?)";
    }
}
