# A price table between JMS queues. Each message is read and answered in one transaction.
- route:
    id: price-requests
    from:
      uri: jms:prices.requests
      parameters:
        transacted: true
        disableReplyTo: true
      steps:
        - to: cache:prices
        - to:
            uri: jms:prices.replies?transacted=true
            pattern: InOnly

# This route takes each rejected message with its body untouched, and the route above stops at the cache.
- route:
    id: price-errors
    from:
      uri: cache:prices:error
      steps:
        # JMS carries no header whose name starts with Camel.
        - setHeader:
            name: errorCode
            header: CamelCacheErrorCode
        - setHeader:
            name: error
            header: CamelCacheError
        - to: jms:prices.rejected?transacted=true
