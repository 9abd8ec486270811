- route:
    id: sample
    from:
      uri: timer:once?repeatCount=1
      steps:
        - setBody:
            expression:
              constant:
                expression: '[{"sku": "A", "price": 9.50}, {"sku": "A"}]'
        - to:
            uri: direct:prices
        - log:
            message: "${body}"
- route:
    id: prices
    from:
      uri: direct:prices
      steps:
        - to:
            uri: cache:prices
