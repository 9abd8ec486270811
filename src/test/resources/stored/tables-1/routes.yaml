# The payments were applied when the database was written, so no later start may add them again.
- from:
    uri: direct:on-start-payments
    steps:
      - setHeader:
          name: CamelCacheRequestId
          constant: payments
      - setBody:
          constant: '{"account":"route","amount":1};{"account":"route","amount":1}'
      - split:
          tokenize: ";"
          steps:
            - to: cache:totals

- from:
    uri: direct:load
    steps:
      - setBody:
          constant: '{"v":"loaded now"}'

- from:
    uri: cache:recent:changes
    steps:
      - to: seda:recent-changes

- from:
    uri: cache:recent:evicted
    steps:
      - to: seda:recent-evicted

- from:
    uri: cache:spread:changes
    steps:
      - to: seda:spread-changes
