"""What the daemons write all day, which is most of a production ledger."""

from explorer.demo import payloads
from explorer.demo.records import Actor
from explorer.demo.stencil import Stencil
from explorer.demo.writer import RecordWriter

RARE_PHRASE = "Connection reset by peer"  # in about one record of 5,000

_DAEMONS = ("mailbox_materialize", "projection_refresh", "lease_expiry", "drift_watch", "worktree_sweep")
_CONSUMERS = ("task_graph", "finding_board", "obligation_set", "lock_table")


class Noise:
    def __init__(self, writer: RecordWriter) -> None:
        self._random = writer.random
        self._failure = _daemon_run(writer, _DAEMONS[0], f"mail relay: [Errno 104] {RARE_PHRASE}")
        runs = [_daemon_run(writer, daemon) for daemon in _DAEMONS]
        self._usual = [
            *runs,
            *runs,
            *[_still_waiting(writer)] * 4,
            _reconciled(writer),
            _sentinel_pass(writer),
        ]

    def write(self, count: int) -> None:
        draw, usual = self._random.getrandbits, self._usual
        for _ in range(count):
            bits = draw(64)
            stencil = usual[bits >> 60] if bits % 4_500 else self._failure
            stencil.stamp(few=bits & 7, some=bits >> 8 & 127, many=bits >> 16 & 4095)


def _daemon_run(writer: RecordWriter, daemon: str, failure: str | None = None) -> Stencil:
    kind, payload = payloads.daemon_run(daemon, "<$unique>", 0, 0, failure)
    cursors = [
        {"consumer": name, "position": "<#seq>", "lag": "<#few>", "state": "current"} for name in _CONSUMERS
    ]
    payload["after_state"] |= {
        "scanned_count": "<#some>",
        "run_duration_ms": "<#many>",
        "cursors": cursors,
    }
    return Stencil(writer, kind, payload, wrapped=True, actor=Actor("daemon", daemon))


def _still_waiting(writer: RecordWriter) -> Stencil:
    payload = {
        "kind": "EscalationStillWaiting",
        "decision_id": "orch-wait-<$unique>",
        "escalation_event_id": f"evt-{writer.hex(32)}",
        "waited_s": "<#many>",
        "reminders_sent": "<#few>",
        "owner_question": "是否允许在工作时间内执行数据库迁移？迁移期间下单接口预计只读两分钟。",
        "manual_orchestrator": False,
    }
    return Stencil(writer, "EscalationStillWaiting", payload, wrapped=True)


def _reconciled(writer: RecordWriter) -> Stencil:
    payload = {
        "decision_id": "orch-reconcile-<$unique>",
        "dispatched_count": 0,
        "active_session_count": "<#few>",
        "ready_count": "<#some>",
        "watermarks": dict.fromkeys(_CONSUMERS, "<#seq>"),
    }
    return Stencil(writer, "ReconcileCyclePublished", payload, wrapped=True)


def _sentinel_pass(writer: RecordWriter) -> Stencil:
    checks = [{"check": f"{name}_is_current", "result": "passed", "ms": "<#some>"} for name in _CONSUMERS]
    payload = {"pass_id": "sp-<$unique>", "outcome": "clean", "checks": checks}
    return Stencil(writer, "SentinelPassCompleted", payload, wrapped=True, actor=Actor("daemon", "sentinel"))
