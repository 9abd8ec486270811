- from:
    uri: timer:once?repeatCount=1
    steps:
      - setBody:
          constant: '[{"sku": "A", "price": 9.50}, {"sku": "A"}]'
      - to: cache:prices
      - log: "${body}"
