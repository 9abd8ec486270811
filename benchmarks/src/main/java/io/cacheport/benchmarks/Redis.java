package io.cacheport.benchmarks;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** A Redis that syncs every write, started on loopback, and a processor that keeps each entry there as a hash. */
final class Redis implements Processor, AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final TypeReference<List<Map<String, String>>> ENTRIES = new TypeReference<>() {};

    private final Process server;
    private final RedisClient redis;

    Redis(Path folder) throws IOException, InterruptedException {
        int port = Grid.freePort();
        server = new ProcessBuilder(
                        "redis-server",
                        "--bind",
                        "127.0.0.1",
                        "--port",
                        String.valueOf(port),
                        "--save",
                        "",
                        "--appendonly",
                        "yes",
                        "--appendfsync",
                        "always")
                .directory(folder.toFile())
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        ConnectionPoolConfig pool = new ConnectionPoolConfig();
        pool.setMaxTotal(16);
        pool.setMaxIdle(16);
        redis = RedisClient.builder()
                .hostAndPort("127.0.0.1", port)
                .poolConfig(pool)
                .build();
        for (int tries = 0; tries < 100; tries++) {
            try {
                redis.ping();
                return;
            } catch (JedisConnectionException e) {
                TimeUnit.MILLISECONDS.sleep(50);
            }
        }
        close();
        throw new IOException("Redis has not started: see " + folder.resolve("log"));
    }

    @Override
    public void process(Exchange exchange) throws IOException {
        List<Response<?>> answers = new ArrayList<>();
        try (Pipeline calls = redis.pipelined()) {
            for (Map<String, String> entry :
                    JSON.readValue(exchange.getMessage().getBody(String.class), ENTRIES)) {
                String key = entry.get("sku") + "|" + entry.get("region");
                answers.add(entry.size() > 2 ? calls.hset(key, entry) : calls.hgetAll(key));
            }
        }
        exchange.getMessage()
                .setBody(JSON.writeValueAsString(
                        answers.stream().map(Response::get).toList()));
    }

    @Override
    public void close() {
        redis.close();
        server.destroy();
        server.onExit().join();
    }
}
