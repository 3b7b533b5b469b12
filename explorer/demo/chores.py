"""An endless supply of ordinary tasks, most of which succeed."""

from explorer.demo.ledger import LedgerWriter
from explorer.demo.schedule import Script
from explorer.demo.work import Work

# (id prefix, folder, name, name in Chinese)
_AREAS = (
    ("CART", "cart", "cart", "购物车"),
    ("PAY", "payments", "refund", "退款"),
    ("SRCH", "search", "search", "搜索"),
    ("SHIP", "shipping", "shipping", "物流"),
    ("ACCT", "accounts", "login", "登录"),
    ("INV", "inventory", "stock", "库存"),
    ("MAIL", "mail", "receipt", "回执"),
)
# (title, file, first patch)
_JOBS = (
    ("Add a timeout to the {name} client", "client.py", "Give up after 5 s and report it"),
    ("Paginate the {name} history API", "api.py", "Page by cursor, 50 rows at a time"),
    ("Cache {name} look-ups for a minute", "cache.py", "Keep answers for 60 s, keyed by shop"),
    ("Remove the old {name} feature flag", "flags.py", "Delete the flag and its dead branch"),
    ("Index the {name} table by shop", "schema.py", "Add the index without locking the table"),
    ("Validate {name} requests at the edge", "forms.py", "Refuse unknown fields with a 422"),
    ("修复{chinese}接口的并发问题", "service.py", "写入前加行锁，并补充回归测试"),
    ("为{chinese}模块补充监控指标", "metrics.py", "记录耗时分布和失败次数"),
)
_MISMATCHES = (
    ("Tests fail after the change", "test_retry_keeps_order: expected 3 calls, got 4"),
    ("The schema differs from the plan", 'column "shop_id" does not exist'),
    ("接口返回值与设计文档不一致", "文档写的是整数（分），实际返回的是字符串"),
)


def chore(writer: LedgerWriter, number: int) -> Script:
    """A task's whole life. Its id ends in `number`."""
    pick = writer.random.choice
    (prefix, folder, name, chinese), (title, file, change) = pick(_AREAS), pick(_JOBS)
    title = title.format(name=name, chinese=chinese)
    work = Work(writer, f"T-{prefix}-{number}", title, f"shop/{folder}/{file}", f"plan-{number // 20}")
    yield from work.create()
    yield from work.publish()
    yield from work.start()

    luck = writer.random.random()
    if luck < 0.12:
        yield from work.rejected_patch(change, "write_conflict", file=work.file)
    elif luck < 0.18:
        yield from work.die("no heartbeat for 300 s")
        yield from work.start("redispatch after a silent death")
    elif luck < 0.32:
        yield from work.mismatch(*pick(_MISMATCHES))
        if luck < 0.20:
            yield from work.escalate("The plan and the code disagree. Which one is right?")
            return
        yield from work.finish("aborted_unrecoverable")
        if luck < 0.25:
            return
        yield from work.publish()
        yield from work.start("retry 1 of 2")

    yield from work.patch(change)
    yield from work.patch("Cover the change with tests")
    if luck > 0.85:
        yield from work.review("minor", "The error path has no test", "Add a test for the error path")
    yield from work.finish()
