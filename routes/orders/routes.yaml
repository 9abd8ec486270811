# Sets the price on each line of an order file. A line whose price is not known is left as it is.
- route:
    id: price-orders
    from:
      uri: "file:{{orders.folder:cacheport-data/orders}}/in"
      parameters:
        move: ../done
        # Waits until a file has stopped growing.
        readLock: changed
        readLockCheckInterval: 250
        readLockMinLength: 0
        sortBy: file:name
      steps:
        - doTry:
            steps:
              - to: cache:prices:enrich?onReject=throw
              - to: "file:{{orders.folder:cacheport-data/orders}}/out?tempPrefix=."
            doCatch:
              - exception:
                  - io.cacheport.camel.CacheRejectedException
                steps:
                  - log:
                      loggingLevel: WARN
                      message: "A file goes to the rejected folder: ${exception.message}"
                  - to: "file:{{orders.folder:cacheport-data/orders}}/rejected"
