<order xmlns="urn:example:orders" id="1002">
  <customerId>8</customerId>
  <date>2027-01-11</date>
  <lines><product>A</product><quantity>100</quantity></lines>
</order>
