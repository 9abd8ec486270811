# A cache in front of a SQL table: writes and deletes go through to it, and a miss is loaded from it.
- beans:
    - name: database
      type: com.zaxxer.hikari.HikariDataSource
      destroyMethod: close
      properties:
        jdbcUrl: "{{jdbc.url:jdbc:h2:./cacheport-data/customers;DB_CLOSE_ON_EXIT=FALSE;WRITE_DELAY=0}}"

- route:
    id: create-table
    from:
      uri: direct:on-start-customers
      steps:
        - to: >-
            sql:CREATE TABLE IF NOT EXISTS customers
            (id BIGINT PRIMARY KEY, name VARCHAR, since DATE, points BIGINT)

# Changes come in order, and again until this has taken them.
- route:
    id: write-customers
    from:
      uri: cache:customers:changes?typedReply=true
      steps:
        - split:
            simple: ${body}
            stopOnException: true
            steps:
              - choice:
                  when:
                    # What the loader has brought is in the table already.
                    - simple: "${body.loaded} == false && ${body.action.toString()} in 'added,updated'"
                      steps:
                        - to: >-
                            sql:MERGE INTO customers USING (VALUES (
                            CAST(:#${body.entry[id]} AS BIGINT), CAST(:#${body.entry[name]} AS VARCHAR),
                            CAST(:#${body.entry[since]} AS DATE), CAST(:#${body.entry[points]} AS BIGINT)
                            )) AS sent (id, name, since, points) ON customers.id = sent.id
                            WHEN MATCHED THEN UPDATE SET name = sent.name, since = sent.since, points = sent.points
                            WHEN NOT MATCHED THEN INSERT VALUES (sent.id, sent.name, sent.since, sent.points)
                    - simple: "${body.loaded} == false && ${body.action.toString()} == 'deleted'"
                      steps:
                        - to: sql:DELETE FROM customers WHERE id = :#${body.entry[id]}

# The sheet names this as its loader. It gets a list of up to 100 keys, and answers the rows that there are.
- route:
    id: load-customers
    from:
      uri: direct:load-customers
      steps:
        - setHeader:
            name: ids
            simple: ${forEach(${body},${body[id]})}
        - to: sql:SELECT id, name, since, points FROM customers WHERE id IN (:#in:ids)
