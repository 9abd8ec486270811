# Keeps a cache across restarts, in a file of JSON Lines.
- beans:
    - name: snapshot
      type: io.cacheport.server.routes.SnapshotFile
      constructors:
        0: "{{snapshot.file:cacheport-data/snapshot.jsonl}}"

# The ports open and the timer starts only when this has finished. If it fails, the server ends and saves nothing.
- route:
    id: reload
    from:
      uri: direct:on-start-reload
      steps:
        # A server that joins a running cluster finds entries there, which are newer than its file.
        - to: "cache:{{snapshot.cache:totals}}:export"
        - filter:
            method:
              ref: snapshot
              method: isEmpty
            steps:
              - split:
                  method:
                    ref: snapshot
                    method: batches
                  streaming: true
                  stopOnException: true
                  steps:
                    - to: "cache:{{snapshot.cache:totals}}?onReject=throw"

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
        - to: "cache:{{snapshot.cache:totals}}:export"
        - to: bean:snapshot?method=replace
