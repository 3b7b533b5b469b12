"""What the agents of a web shop did over a day and a half. Times are minutes before the story ends."""

from explorer.demo import exhibits
from explorer.demo.ledger import LedgerWriter
from explorer.demo.schedule import Schedule, Script, wait
from explorer.demo.work import Work

# id: (title, file)
_TASKS = {
    "T-OPS-01": ("Pin the CI image and cache its wheels", "ci/pipeline.yml"),
    "T-PAY-01": ("Make refunds safe to retry", "shop/payments/refunds.py"),
    "T-PAY-02": ("Store the gateway's delivery ids", "shop/payments/deliveries.py"),
    "T-PAY-03": ("修复退款回调重复入账", "shop/payments/webhooks.py"),
    "T-PAY-04": ("Reconcile refunds every night", "shop/payments/reconcile.py"),
    "T-PAY-05": ("Rotate the live gateway keys", "deploy/secrets.yml"),
    "T-DOC-01": ("Document the refund states", "docs/refunds.md"),
    "T-CART-01": ("Keep a guest's cart after login", "shop/cart/merge.py"),
    "T-CART-02": ("购物车金额统一按分存储", "shop/cart/totals.py"),
    "T-MAIL-01": ("Move receipts to the new mail relay", "shop/mail/relay.py"),
    "T-SRCH-01": ("Search that understands Chinese", "shop/search/api.py"),
    "T-SRCH-02": ("Build the index in the background", "shop/search/indexer.py"),
    "T-SRCH-03": ("商品搜索支持中英混合分词", "shop/search/analyzer.py"),
    "T-SRCH-04": ("Rank in-stock products first", "shop/search/ranking.py"),
    "T-SRCH-05": ("搜索联想词按销量排序", "shop/search/suggest.py"),
    "T-INV-01": ("Reserve stock for ten minutes", "shop/inventory/holds.py"),
    "T-INV-02": ("库存同步改为增量推送", "shop/inventory/sync.py"),
    "T-DB-01": ("Partition the orders table", "shop/db/migrations/0042_partition_orders.py"),
    "T-DB-02": ("Move old orders to cold storage", "shop/db/retention.py"),
    "T-AUTH-01": ("Sign in with passkeys", "shop/accounts/login.py"),
    "T-AUTH-02": ("Add the passkey challenge API", "shop/accounts/passkeys.py"),
    "T-AUTH-03": ("Rate-limit login attempts", "shop/accounts/limits.py"),
    "T-AUTH-04": ("登录页适配深色模式", "web/login/theme.css"),
    "T-SHIP-01": ("Show delivery dates at checkout", "shop/shipping/estimate.py"),
    "T-SHIP-02": ("对接新的物流轨迹接口", "shop/shipping/tracking.py"),
    "T-IMG-01": ("Serve product photos as AVIF", "shop/media/convert.py"),
    "T-PRIV-01": ("Erase a customer's data on request", "shop/accounts/erase.py"),
    "T-OPS-02": ("Alert on slow checkouts", "deploy/alerts.yml"),
    "T-OPS-03": ("Add a checkout latency alarm", "deploy/alerts.yml"),
    "T-OPS-04": ("Upgrade the workers to Python 3.13", "deploy/worker.Dockerfile"),
}


class Plot:
    """Each act fits in one segment, however its pauses fall."""

    def __init__(self, writer: LedgerWriter, schedule: Schedule, end: float) -> None:
        self._writer, self._schedule, self._end = writer, schedule, end
        self._work = {
            id.removeprefix("T-"): Work(writer, id, title, file, f"plan-{id.split('-')[1].lower()}")
            for id, (title, file) in _TASKS.items()
        }

    def at(self, minutes_ago: float, *scripts: Script) -> None:
        self._schedule.start(self._end - minutes_ago * 60, *scripts)

    def stage(self) -> None:
        self._planning()
        self._yesterday()
        self._this_morning()
        self._recoveries()
        self._troubles()
        self._under_way()

    def _planning(self) -> None:
        work = self._work
        self._simple(1_795, "OPS-01", "Pin the image by digest")
        self.at(
            1_770,
            work["PAY-01"].create(),
            *self._planned("PAY-02", parent="T-PAY-01"),
            *self._planned("PAY-03", parent="T-PAY-01", after="T-PAY-02"),
            *self._planned("PAY-04", parent="T-PAY-01", after="T-PAY-03"),
            *self._planned("PAY-05", parent="T-PAY-01", gate=True),
        )

    def _yesterday(self) -> None:
        refunds = self._work["PAY-03"]
        self.at(1_730, self._work["PAY-02"].succeed("Add a deliveries table", "Backfill the last 30 days"))
        self.at(
            1_700,
            refunds.start(),
            refunds.patch("退款前先查询是否已有退款记录"),
            refunds.mismatch(
                "One refund is booked twice when two deliveries race",
                "test_concurrent_delivery: expected 1 ledger entry, found 2",
                gateway_response=exhibits.GATEWAY_REPLY,
            ),
            refunds.finish("aborted_unrecoverable"),
        )
        self._simple(1_690, "DOC-01", "Draw the state diagram")
        self._simple(1_640, "CART-01", "Merge the guest's lines by SKU", "Cap quantities at the stock")
        self._simple(1_590, "CART-02", "金额字段改为整数，并迁移旧数据")

    def _this_morning(self) -> None:
        mail = self._work["MAIL-01"]
        self.at(
            560,
            self._work["SRCH-01"].create(),
            *self._planned("SRCH-02", parent="T-SRCH-01"),
            self._work["SRCH-02"].succeed("Index into a shadow table, then swap"),
        )
        self.at(
            520,
            *self._planned("MAIL-01"),
            mail.start(),
            mail.die("no heartbeat for 300 s; the session's process is gone"),
            mail.start("redispatch after a silent death"),
            mail.patch("Send through the relay, with the old path as a fallback"),
            mail.finish(),
        )
        self._simple(470, "INV-01", "Add holds that expire", "Release a hold when payment fails")

    def _recoveries(self) -> None:
        work, random = self._work, self._writer.random
        refunds, words, limits, photos = work["PAY-03"], work["SRCH-03"], work["AUTH-03"], work["IMG-01"]
        self.at(
            52,
            refunds.publish(),
            refunds.start("retry 1 of 2, with the mismatch in the capsule"),
            refunds.rejected_patch(
                "Insert the delivery id before refunding",
                "blocking_check_failed",
                check="tests_pass",
                detail="test_receipt_sent_once: 2 receipts for 1 refund",
            ),
            refunds.patch("Refund in one transaction, and mail only after it", diff=exhibits.DIFF),
            refunds.finish(),
        )
        self.at(
            200,
            *self._planned("SRCH-03", parent="T-SRCH-01"),
            words.start(),
            words.patch("改用词典分词，英文按空格切分"),
            words.mismatch(
                "1 of 32,001 search tests fails",
                "无线耳机pro is split as 无线耳 / 机pro",
                test_log=exhibits.pytest_output(random),
            ),
            words.consult(
                "Extend the dictionary, or split on script first?", "proceed", "Split on script first"
            ),
            words.patch("先按文字种类切分，再对中文部分分词"),
            words.finish(),
        )
        self.at(
            170,
            work["AUTH-01"].create(),
            *self._planned("AUTH-02", parent="T-AUTH-01"),
            work["AUTH-02"].succeed("Issue and verify challenges", "Store credentials by device"),
            *self._planned("AUTH-03", parent="T-AUTH-01"),
            limits.start(),
            limits.patch("Allow five attempts a minute for each address"),
            limits.review("major", "The limit trusts X-Forwarded-For", "Take the address from the proxy"),
            limits.finish(),
        )
        self.at(
            130,
            *self._planned("IMG-01"),
            photos.start(),
            photos.die("no heartbeat for 300 s; the worker was killed at 4 GB of memory"),
            photos.start("redispatch after a silent death"),
            photos.patch("Convert one photo at a time"),
            photos.finish(),
        )
        self._simple(215, "OPS-02", "Page when p95 passes 2 s for 5 minutes")
        self.at(190, work["OPS-03"].create(), wait(300), work["OPS-03"].close("T-OPS-02"))
        self._simple(100, "SHIP-01", "Estimate from the warehouse and the carrier's cut-off")

    def _troubles(self) -> None:
        work = self._work
        orders, erase, stock, tracking = work["DB-01"], work["PRIV-01"], work["INV-02"], work["SHIP-02"]
        self.at(
            58,
            *self._planned("DB-01"),
            *self._planned("DB-02", after="T-DB-01"),
            orders.start(),
            orders.rejected_patch("Partition orders by year", "write_conflict", file="shop/db/schema.py"),
            orders.finish("aborted_external"),
            orders.start("retry 1 of 2"),
            orders.die("no heartbeat for 300 s while copying 41 million rows"),
            orders.start("retry 2 of 2"),
            orders.patch("Attach the old table as the default partition"),
            orders.mismatch(
                "The migration cannot lock the orders table",
                "lock timeout after 30 s: the reporting job holds a share lock",
                traceback=exhibits.TRACEBACK,
            ),
            orders.finish("aborted_unrecoverable"),
            orders.give_up("3 runs failed; no further dispatch"),
        )
        self.at(
            85,
            *self._planned("PRIV-01"),
            erase.start(),
            erase.mismatch("Invoices hold the name too", "the plan says erase; the retention rule says keep"),
            erase.escalate("Invoices must be kept for ten years. Erase the name on them, or keep it?"),
            self._after_the_end(25),
            erase.answer("Keep the invoices, and erase everything else"),
            erase.publish(),
            erase.succeed("Erase all but the invoices"),
        )
        self.at(
            110,
            *self._planned("INV-02"),
            stock.start(),
            stock.mismatch("仓库系统不提供变更时间", "接口只返回全量快照，无法按时间增量拉取"),
            stock.replan("改为对比前后两次快照"),
        )
        self.at(
            40,
            *self._planned("SHIP-02"),
            tracking.start(),
            tracking.mismatch("物流商沙箱拒绝所有请求", "HTTP 403: the sandbox account has expired"),
            tracking.finish("aborted_external"),
        )

    def _under_way(self) -> None:
        theme = self._work["AUTH-04"]
        picture = {"media_type": "image/png", "data": exhibits.screenshot(self._writer.random)}
        self._running(13, "AUTH-04", theme.patch("颜色改用主题变量", screenshot=picture), 10, "T-AUTH-01")
        self._running(9, "SRCH-04", self._work["SRCH-04"].patch("Boost by stock level"), 4, "T-SRCH-01")
        self.at(20, *self._planned("SRCH-05", parent="T-SRCH-01", after="T-SRCH-04"))
        self.at(-9, self._work["SRCH-05"].succeed("按近七天销量排序"))
        reconcile = self._work["PAY-04"]
        self.at(7, reconcile.start(), reconcile.patch("Compare our ledger with the gateway's report"))
        self.at(-16, reconcile.patch("Mail the differences to finance"), reconcile.finish())
        self.at(2, *self._planned("OPS-04"))
        self.at(-2, self._work["OPS-04"].succeed("Change the base image"))

    def _planned(
        self, name: str, parent: str | None = None, gate: bool = False, after: str = ""
    ) -> list[Script]:
        return [self._work[name].create(parent, gate, after), self._work[name].publish()]

    def _simple(self, minutes_ago: float, name: str, *patches: str) -> None:
        self.at(minutes_ago, *self._planned(name), self._work[name].succeed(*patches))

    def _running(
        self, minutes_ago: float, name: str, so_far: Script, minutes_left: float, parent: str
    ) -> None:
        work, planned = self._work[name], self._planned(name, parent)
        rest = work.patch("Cover the change with tests"), work.finish()
        self.at(minutes_ago, *planned, work.start(), so_far, self._after_the_end(minutes_left), *rest)

    def _after_the_end(self, minutes: float) -> Script:
        yield self._end + minutes * 60 - self._schedule.time
