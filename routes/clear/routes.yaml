# Clears a cache on every server when a row in the table of postgresql.sql asks for it.
- beans:
    - name: database
      type: com.zaxxer.hikari.HikariDataSource
      destroyMethod: close
      properties:
        jdbcUrl: "{{jdbc.url}}"

- route:
    id: clear-requests
    from:
      uri: sql:SELECT id, cache_name, requested_at FROM cache_clear_request WHERE status = 'pending' ORDER BY id
      parameters:
        initialDelay: 0
        delay: 250
        # While the database is away, it is asked every five seconds.
        backoffErrorThreshold: 1
        backoffMultiplier: 20
      steps:
        - setVariable:
            name: id
            simple: "${body[id]}"
        - setVariable:
            name: status
            constant: no-such-cache
        # The name becomes part of an endpoint, so it must be a cache's name and nothing more.
        - filter:
            simple: "${body[cache_name]} regex '[A-Za-z0-9_-]+'"
            steps:
              # However many servers see the row, and however often, it is one clear.
              - setHeader:
                  name: CamelCacheRequestId
                  simple: "cache_clear_request ${body[id]} ${body[requested_at].toInstant()}"
              # After any other failure the row stays pending, and is tried again.
              - doTry:
                  steps:
                    - toD: "cache:${body[cache_name]}:clear"
                    - setVariable:
                        name: status
                        constant: cleared
                  doCatch:
                    - exception:
                        - io.cacheport.sheet.SheetException
                      steps:
                        - log: "Clear request ${variable.id} names no cache of this server"
        - to: >-
            sql:UPDATE cache_clear_request SET status = :#${variable.status}, handled_at = CURRENT_TIMESTAMP
            WHERE id = :#${variable.id} AND status = 'pending'
