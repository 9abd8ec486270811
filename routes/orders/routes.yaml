# Gives each order, in JSON or XML, its customer, a price for each line and the day's exchange rate.
- onException:
    exception:
      - io.cacheport.camel.CacheRejectedException
    handled:
      constant: "true"
    steps:
      - setBody:
          variable: original
      - log:
          loggingLevel: WARN
          message: "An order is set aside: ${exception.message}"
      - choice:
          when:
            - simple: "${header.CamelCacheErrorCode} == 'not-found'"
              steps:
                - to: "file:{{orders.folder:cacheport-data/orders}}/unknown"
          otherwise:
            steps:
              - to: "file:{{orders.folder:cacheport-data/orders}}/rejected"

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
        - setVariable:
            name: original
            simple: ${body}
        - to: cache:customers:enrich?records=/order&join=id:customerId&into=customer&onMiss=reject
        - to: cache:prices:enrich?records=/order/lines&join=sku:product,fromQuantity:quantity&onMiss=reject
        - to: cache:rates:enrich?records=/order&join=currency:customer/currency,day:date&onMiss=reject
        - to: "file:{{orders.folder:cacheport-data/orders}}/out?tempPrefix=."
