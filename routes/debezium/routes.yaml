# Follows Debezium's change events of one table, from files or a topic. A row's events change nothing if they come late or twice.
# A truncate clears the cache whenever it comes, so it must come in its order.
#
# An entry's version is PLACE.TIME: the place of its last change in the database's log, and the time at which Debezium made
# its last event. A snapshot's row has no such place: a change that the snapshot missed can lie before it in the log, and an
# incremental snapshot gives none. So that row keeps the entry's PLACE, and counts if its TIME is later.
# The row already holds each change that Debezium made before it, so such a change gets PLACE 0, which makes it stale.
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

# The table is in memory, so each start reads the topic from its beginning. With "persist" in the sheet, take out seekTo.
- route:
    id: read-topic
    precondition: "'{{events.topic:none}}' != 'none'"
    from:
      uri: "kafka:{{events.topic:none}}"
      parameters:
        brokers: "{{events.brokers:localhost:9092}}"
        groupId: "{{events.group:cacheport-products}}"
        autoOffsetReset: earliest
        seekTo: BEGINNING
        pollTimeoutMs: 250
      steps:
        - to: direct:event

- route:
    id: apply-event
    from:
      uri: direct:event
      steps:
        # Kafka's tombstone after a delete has no event in it. A "stop" here would end the split, and the file with it.
        - filter:
            simple: "${body} != null && ${trim()} != '' && ${trim()} != 'null'"
            steps:
              - unmarshal:
                  json: {}
              # Kafka Connect wraps each event with its schema, unless that is turned off.
              - filter:
                  simple: "${body[schema]} != null"
                  steps:
                    - setBody:
                        simple: ${body[payload]}
              - choice:
                  when:
                    # The signals that start an incremental snapshot are no products, nor are messages in the log.
                    - simple: "${body[source][table]} == '{{events.signals:debezium_signal}}' || ${body[op]} == 'm'"
                      steps:
                        - log:
                            loggingLevel: DEBUG
                            message: Passed over a signal or a message
                    - simple: "${body[op]} == 't'"
                      steps:
                        - to: cache:products:clear
                    - simple: "${body[op]} == 'd'"
                      steps:
                        - to: direct:event-position
                        - to: cache:products:delete?key=${body[before][id]}&data.position=${variable.position}&toVariable=global:deletedRow
                        - setVariable:
                            name: global:deletedAt
                            simple: ${variable.place}
                    - simple: "${body[op]} in 'c,u,r'"
                      steps:
                        - to: direct:event-position
                        - to: direct:event-row
                        - to: cache:products:put
                  otherwise:
                    steps:
                      - throwException:
                          exceptionType: java.lang.IllegalArgumentException
                          message: "An event's op must be c, u, r, d, t or m, but is ${body[op]}"

- route:
    id: event-position
    from:
      uri: direct:event-position
      steps:
        - setVariable:
            name: row
            simple: "${body[after]} ?: ${body[before]}"
        - to: cache:products:get?key=${variable.row[id]}&field=snapshotTime&toVariable=snapshotTime
        - choice:
            when:
              - simple: "${body[op]} == 'r'"
                steps:
                  - to: cache:products:get?key=${variable.row[id]}&field=position&toVariable=stored
                  - setVariable:
                      name: place
                      simple: "${variable.stored?.toBigInteger()} ?: 0"
                  - script:
                      simple: ${mapAdd(${variable.row},snapshotTime,${body[ts_ms]})}
              - simple: "${body[ts_ms]} != null && ${variable.snapshotTime} != null && ${body[ts_ms]} < ${variable.snapshotTime}"
                steps:
                  - setVariable:
                      name: place
                      constant: 0
              - simple: "${body[source][lsn]} != null"
                steps:
                  - setVariable:
                      name: place
                      simple: ${body[source][lsn]}
            # MySQL's log is a series of files, so the place is the file's number, the offset and the row, side by side.
            otherwise:
              steps:
                - setVariable:
                    name: place
                    simple: "${substringAfter(${body[source][file]},'.')}${pad(${body[source][pos]},-12,'0')}${pad(${body[source][row]},-9,'0')}"
        - setVariable:
            name: time
            simple: "${body[ts_ms]} ?: 1"
        # With neither a place nor a time, a row is as new as its arrival.
        - filter:
            simple: "${body[ts_ms]} == null && ${body[source][snapshot]} == 'incremental'"
            steps:
              - setVariable:
                  name: time
                  simple: ${date:millis}
        - setVariable:
            name: position
            simple: "${variable.place}.${pad(${variable.time},-13,'0')}"

# Turns an event into the row to put. A column that the row lacks keeps its value in the cache.
- route:
    id: event-row
    from:
      uri: direct:event-row
      steps:
        # A change of key is a delete and a create at one place in the log. The old row moves first, with its long values.
        - filter:
            simple: >-
              ${body[op]} == 'c' && ${variable.global:deletedRow} != null
              && ${variable.global:deletedAt} == ${variable.place}
            steps:
              - setBody:
                  simple: ${variable.global:deletedRow}
              - script:
                  simple: ${mapAdd(id,${variable.row[id]})}
              - script:
                  simple: ${mapAdd(position,${variable.place})}
              - to: cache:products:put
        # PostgreSQL does not log a long value that an update leaves alone. Debezium sends a placeholder instead: as text, as
        # bytes in Base64 or hex, as a UUID or as numbers, each perhaps in an array or a map.
        - setVariable:
            name: placeholder
            constant: >-
              (?x) [\[{"]* ( __debezium_unavailable_value ( ["=:]+ __debezium_unavailable_value )?
              | X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==
              | 5f5f646562657a69756d5f756e617661696c61626c655f76616c7565
              | b68a35a7-17ad-35b3-af2a-ae46edb4545a
              | 95,\s95,\s100,\s101,\s98,\s101,\s122,\s105,\s117,\s109,\s95,\s117,\s110,\s97,\s118,\s97,\s105,\s108,\s
              97,\s98,\s108,\s101,\s95,\s118,\s97,\s108,\s117,\s101 ) [\]}"]*
        - setBody:
            simple: ${mapAdd(${variable.row},position,${variable.position})}
        - split:
            simple: ${body.entrySet()}
            stopOnException: true
            steps:
              - filter:
                  simple: ${body.value} != null && ${body.value.toString()} regex ${variable.placeholder}
                  # Removes the column by a constant, as Simple would read its name as part of the expression.
                  steps:
                    - script:
                        simple: ${body.setValue('__debezium_unavailable_value')}
                    - script:
                        simple: ${variable.row.values().remove('__debezium_unavailable_value')}
