"""The large and awkward values that agents put in their records."""

import base64
import struct
import zlib
from random import Random

import orjson

TRACEBACK = """\
Traceback (most recent call last):
  File "shop/db/migrate.py", line 88, in apply
    step.run(connection)
  File "shop/db/migrations/0042_partition_orders.py", line 31, in run
    connection.execute("ALTER TABLE orders ATTACH PARTITION orders_2026 DEFAULT")
  File ".venv/lib/python3.12/site-packages/psycopg/connection.py", line 251, in execute
    raise ex.with_traceback(None)
psycopg.errors.LockNotAvailable: canceling statement due to lock timeout

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "shop/db/migrate.py", line 140, in main
    apply(pending, connection)
  File "shop/db/migrate.py", line 91, in apply
    raise MigrationError(f"{step.name} was rolled back") from error
shop.db.MigrationError: 0042_partition_orders was rolled back
"""

DIFF = '''\
--- a/shop/payments/webhooks.py
+++ b/shop/payments/webhooks.py
@@ -41,6 +41,11 @@ def handle_refund(event: GatewayEvent) -> Response:
     """The gateway delivers each event at least once."""
     order = orders.get(event.order_id)
-    if not ledger.has_refund(order):
-        ledger.refund(order, event.amount)
-        mail.send_refund_receipt(order)
+    with db.transaction():
+        # Two deliveries can race, so the unique index decides which one wins.
+        if not deliveries.insert_if_new(event.id):
+            return Response(200, "already handled")
+        ledger.refund(order, event.amount)
+    mail.send_refund_receipt(order)
+    metrics.count("refunds.handled")
+
     return Response(200)
'''

GATEWAY_REPLY = orjson.dumps(
    {
        "id": "re_8c41f2",
        "status": "succeeded",
        "amount": {"value": 12900, "currency": "CNY"},
        "reason": "商品与描述不符",
        "deliveries": [
            {"attempt": 1, "status": 504, "latency_ms": 30012},
            {"attempt": 2, "status": 200, "latency_ms": 184},
        ],
    }
).decode()

_SUITES = ("analyzer", "facets", "indexer", "ranking", "suggest", "synonyms")
_TEST_FAILURE = """
=================================== FAILURES ===================================
__________________ test_segments_mixed_script[无线耳机pro] __________________

    def test_segments_mixed_script(query):
>       assert analyzer.tokens(query) == ["无线", "耳机", "pro"]
E       AssertionError: assert ['无线耳', '机pro'] == ['无线', '耳机', 'pro']

tests/search/test_analyzer.py:57: AssertionError
"""


def pytest_output(random: Random, tests: int = 32_000) -> str:
    """About 90 bytes a test, with the one failure at the end."""
    lines = [
        f"tests/search/test_{_SUITES[n * len(_SUITES) // tests]}.py::test_matches_recorded_query"
        f"[case-{n:05}-{random.getrandbits(24):06x}] PASSED [{n * 100 // tests:3}%]"
        for n in range(tests)
    ]
    opening = f"{' test session starts ':=^80}\ncollected {tests + 1} items\n"
    closing = f" 1 failed, {tests} passed in 412.60s ".center(80, "=")
    return "\n".join((opening, *lines, _TEST_FAILURE, closing))


def screenshot(random: Random, width: int = 240, height: int = 160) -> str:
    """A grey PNG in base64, too noisy to compress."""

    def chunk(tagged: bytes) -> bytes:
        return struct.pack(">I", len(tagged) - 4) + tagged + struct.pack(">I", zlib.crc32(tagged))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + random.randbytes(width) for _ in range(height)))
    image = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + pixels) + chunk(b"IEND")
    return base64.b64encode(image).decode()
