# Keeps a lone server's table across restarts, in a file of JSON Lines.
- beans:
    - name: snapshot
      type: io.cacheport.server.routes.CacheSnapshot
      constructors:
        0: "{{snapshot.file:cacheport-data/snapshot.jsonl}}"
        1: "{{snapshot.cache:totals}}"

# The ports open and the timer starts only when this has finished. If it fails, the server ends and saves nothing.
- route:
    id: reload
    from:
      uri: direct:on-start-reload
      steps:
        - to: bean:snapshot?method=reload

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
