# Follows Debezium's change events, one to a line. A row's events change nothing if they come late or twice.
# A truncate clears the cache whenever it comes, so it must come in its order.
- route:
    id: read-events
    from:
      uri: "file:{{events.folder:cacheport-data/events}}/in"
      parameters:
        move: ../done
        moveFailed: ../failed
        readLock: changed
        readLockCheckInterval: 250
        sortBy: file:name
      steps:
        - split:
            tokenize: "\n"
            streaming: true
            stopOnException: true
            steps:
              - to: direct:event

- route:
    id: apply-event
    from:
      uri: direct:event
      steps:
        # Kafka's tombstone after a delete has no event in it.
        - filter:
            simple: "${body} == null || ${trim()} == '' || ${trim()} == 'null'"
            steps:
              - stop: {}
        - unmarshal:
            json: {}
        - choice:
            when:
              - simple: "${body[source][lsn]} != null"
                steps:
                  - setHeader:
                      name: position
                      simple: "${body[source][lsn]}"
            # MySQL's log is a series of files, so the position is the file's number, the offset and the row, side by side.
            otherwise:
              steps:
                - setHeader:
                    name: position
                    simple: "${substringAfter(${body[source][file]},'.')}${pad(${body[source][pos]},-12,'0')}${pad(${body[source][row]},-9,'0')}"
        - choice:
            when:
              - simple: "${body[op]} == 'd'"
                steps:
                  - to: cache:products:delete?key=${body[before][id]}&data.position=${header.position}
              - simple: "${body[op]} == 't'"
                steps:
                  - to: cache:products:clear
              - simple: "${body[op]} in 'c,u,r'"
                steps:
                  - to:
                      uri: cache:products:put
                      parameters:
                        key: ${body[after][id]}
                        data.name: ${body[after][name]}
                        data.description: ${body[after][description]}
                        data.position: ${header.position}
