"""Adds a price, looks it up and gets a rejection, over AMQP 1.0 with Qpid Proton.

Usage: python3 prices.py [HOST:PORT]
"""

import sys

from proton import Message
from proton.utils import BlockingConnection, SyncRequestResponse

connection = BlockingConnection(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:61616", timeout=30)
prices = SyncRequestResponse(connection, "cache.prices.input")

for entry in (
    '{"sku": "A", "region": "EU", "price": 9.50}',
    '{"sku": "A"}',
    '{"sku": "A", "region": "EU", "prise": 3}',
):
    print(prices.call(Message(body=entry)).body)

connection.close()
