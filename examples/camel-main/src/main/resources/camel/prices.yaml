- route:
    id: sample
    from:
      uri: timer:once?repeatCount=1
      steps:
        - setBody:
            constant: '[{"sku": "A", "price": 9.50}, {"sku": "A"}]'
        - to: direct:prices
        - log: "${body}"
- route:
    id: prices
    from:
      uri: direct:prices
      steps:
        - to: cache:prices
