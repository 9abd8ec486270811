-- A row asks for a cache to be cleared on every server. The route then sets its status, and when it did so.
CREATE TABLE IF NOT EXISTS cache_clear_request (
    id           BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    cache_name   VARCHAR NOT NULL,
    requested_at TIMESTAMP WITH TIME ZONE NOT NULL DEFAULT CURRENT_TIMESTAMP,
    status       VARCHAR NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'cleared', 'no-such-cache')),
    handled_at   TIMESTAMP WITH TIME ZONE
);

CREATE INDEX IF NOT EXISTS cache_clear_request_by_status ON cache_clear_request (status, id);

-- Returns the id of the request. In a trigger or a transaction, the cache is cleared only after the commit.
CREATE OR REPLACE FUNCTION clear_cache_request(name TEXT) RETURNS BIGINT
LANGUAGE SQL AS $$
    INSERT INTO cache_clear_request (cache_name) VALUES (name) RETURNING id
$$;
