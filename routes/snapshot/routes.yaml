# Keeps a cache across restarts, in a file of JSON Lines.
- beans:
    - name: snapshot
      type: io.cacheport.server.routes.CacheSnapshot
      constructors:
        0: "{{snapshot.file:cacheport-data/snapshot.jsonl}}"
        1: "{{snapshot.cache:totals}}"
      properties:
        wait: "{{snapshot.wait:15s}}"

# The ports open and the timer starts only when this has finished. If it fails, the server ends and saves nothing.
- route:
    id: reload
    from:
      uri: direct:on-start-reload
      steps:
        # Of servers that start together, the one with the newest file reloads. One that joins later reloads nothing.
        - to: bean:snapshot?method=reload

# In a cluster, the newest file of any server is reloaded into a cache that a loss has left empty.
- route:
    id: recover
    from:
      uri: timer:recover
      parameters:
        period: "{{snapshot.check:2s}}"
      steps:
        - to: bean:snapshot?method=recover

- route:
    id: save-on-timer
    from:
      uri: timer:snapshot
      parameters:
        period: "{{snapshot.period:60s}}"
        delay: "{{snapshot.period:60s}}"
      steps:
        - to: direct:on-stop-save

- route:
    id: save
    from:
      uri: direct:on-stop-save
      steps:
        - to: bean:snapshot?method=save
