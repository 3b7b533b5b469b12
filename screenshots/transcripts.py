"""A few invented Claude Code conversations, for the picture of a transcript."""

import json
import random
import time
import uuid

from explorer.demo.records import timestamp

FAILURE = """\
Exit code 1
tests/test_totals.py ..F.                                    [100%]
=================================== FAILURES ===================================
    def test_three_for_two_with_tax():
>       assert total(cart, tax="0.19") == Decimal("23.79")
E       AssertionError: assert Decimal('23.80') == Decimal('23.79')
tests/test_totals.py:41: AssertionError
1 failed, 3 passed in 0.21s"""
# A step is a prompt, a reply, or (tool, its input, its result).
CONVERSATIONS = {
    "Fix rounding in checkout totals": [
        "The checkout total is a cent off for some carts. Find out why and fix it.",
        "I'll look at how totals are rounded first.",
        ("Grep", {"pattern": "quantize|round\\("}, "shop/cart/totals.py:28\nshop/cart/tax.py:14"),
        ("Read", {"file_path": "shop/cart/totals.py"}, "def total(cart, tax): ..."),
        ("Bash", {"command": "pytest tests/test_totals.py -q"}, FAILURE),
        "Tax is rounded on each line and then summed. It should be rounded once, on the sum.",
        ("Edit", {"file_path": "shop/cart/totals.py"}, "The file has been updated."),
        ("Bash", {"command": "pytest tests/test_totals.py -q"}, "4 passed in 0.19s"),
        ("Bash", {"command": "git diff --stat"}, "shop/cart/totals.py | 6 +++---"),
        "Fixed: the total is now rounded once, and the tests pass.",
    ],
    "给订单导出加上分页": [
        "订单导出太慢，请加上分页。",
        ("Read", {"file_path": "shop/orders/export.py"}, "def export(orders): ..."),
        "已改为每页一千条，按游标读取。",
    ],
    "Explain the refund webhook": [
        "How does the refund webhook work?",
        "It is verified, queued and retried.",
    ],
    "Upgrade the image library": [
        "Upgrade the image library and run the tests.",
        ("Bash", {"command": "pytest -q"}, "212 passed in 8.40s"),
        "Upgraded; all tests pass.",
    ],
}


def messages(steps):
    yield "user", {"content": steps[0]}
    for number, step in enumerate(steps[1:], 2):
        if isinstance(step, str):
            stop = "end_turn" if number == len(steps) else "tool_use"
            yield "assistant", {"content": [{"type": "text", "text": step}], "stop_reason": stop}
            continue
        (name, arguments, output), call = step, f"toolu_{number:04}"
        yield "assistant", {"content": [{"type": "tool_use", "id": call, "name": name, "input": arguments}]}
        result = {
            "type": "tool_result",
            "tool_use_id": call,
            "is_error": output == FAILURE,
            "content": output,
        }
        yield "user", {"content": [result]}


def write_transcripts(folder):
    folder.mkdir(parents=True)
    draw = random.Random(1)
    for age, (title, steps) in enumerate(CONVERSATIONS.items()):
        session, parent = str(uuid.UUID(int=draw.getrandbits(128))), None
        now, records = time.time() - 600 - age * 9000, []
        for role, message in messages(steps):
            now += draw.uniform(1, 14)
            own = str(uuid.UUID(int=draw.getrandbits(128)))
            line = {
                "parentUuid": parent,
                "isSidechain": False,
                "type": role,
                "message": {"role": role} | message,
            }
            records.append(line | {"uuid": own, "timestamp": timestamp(now), "sessionId": session})
            parent = own
        records.append({"type": "ai-title", "aiTitle": title, "sessionId": session})
        (folder / f"{session}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
