# Adds each file of payments to the totals of its accounts: all of the file, or none of it.
- route:
    id: add-payments
    from:
      uri: "file:{{payments.folder:cacheport-data/payments}}/in"
      parameters:
        move: ../done
        # Waits until a file has stopped growing.
        readLock: changed
        readLockCheckInterval: 250
        readLockMinLength: 0
        sortBy: file:name
      steps:
        # If a later step fails, the file is read again. It is counted once all the same.
        - doTry:
            steps:
              - to: cache:totals?onReject=throw
              - to: "file:{{payments.folder:cacheport-data/payments}}/out?tempPrefix=."
            doCatch:
              - exception:
                  - io.cacheport.camel.CacheRejectedException
                steps:
                  - log:
                      loggingLevel: WARN
                      message: "A file goes to the rejected folder: ${exception.message}"
                  - to: "file:{{payments.folder:cacheport-data/payments}}/rejected"
