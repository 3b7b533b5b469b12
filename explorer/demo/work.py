"""The steps of a task's life, each as the records that Flowness writes for it."""

from typing import Any

from explorer.demo import payloads, records
from explorer.demo.ledger import LedgerWriter
from explorer.demo.payloads import Event, transition
from explorer.demo.records import Actor, Json
from explorer.demo.schedule import Script

_WATCHDOG = Actor("daemon", "session_watchdog")
_ADVISOR = Actor("agent_session", "m14-advisor", "M-1.4")
_OBLIGATIONS = ["obl-tests-pass", "obl-no-secrets-in-logs", "obl-stay-in-write-set"]


class Work:
    """One task. Each step is a script, and writes nothing until it is run."""

    def __init__(self, writer: LedgerWriter, id: str, title: str, file: str, plan: str = "plan-1") -> None:
        self.writer, self.id, self.title, self.file, self.plan = writer, id, title, file, plan
        self._session = self._run = self._patch = self._mismatch = self._escalation = ""

    def create(self, parent: str | None = None, gate: bool = False, after: str | None = None) -> Script:
        """`after` is a task that must finish first."""
        events = [payloads.task_created(self.id, self.title, parent, gate, self.plan)]
        if after:
            events.append(payloads.edge_added(after, self.id))
        self.writer.commit(None, *events)
        yield self._about(8)

    def publish(self) -> Script:
        claimed = [{"entity_type": "file", "entity_id": self.file}]
        criteria = ("The test suite passes", f"Only {self.file} and its tests change")
        self.writer.commit(
            None,
            transition("TaskWriteSetClaimed", "task", "modified", task_id=self.id, write_set=claimed),
            payloads.package_published(self.id, self.title, self.writer.hex(64), criteria),
        )
        yield self._about(20)

    def start(self, reason: str = "dependencies met") -> Script:
        writer = self.writer
        self._session, self._run = f"sess-{writer.hex(8)}", f"run-{writer.hex(12)}"
        dispatch = writer.dispatch(self.id, reason)
        yield self._about(2)
        capsule = {"task": self.id, "actor": records.ASSEMBLER, "correlation": f"corr-{writer.hex(12)}"}
        decision = {"resolver_id": "obligation-resolver", "input_hash": writer.hex(64)}
        resolved = {"after_state": {**decision, "final_active_set": _OBLIGATIONS}}
        self.writer.emit("ResolverDecisionMade", resolved, **capsule)
        compiled = {"scene_type": "execution", "token_count": writer.random.randrange(6_000, 40_000)}
        self.writer.emit("CapsuleCompiled", compiled, **capsule)
        yield self._about(3)
        started = {"goal_session_id": self._session, "task_id": self.id, "spawned_role": "execution"}
        started["command_text"] = f"/goal {self.title}\nWork in {self.file}. Run the tests before you submit."
        self.writer.emit("GoalSessionStarted", started, wrapped=True, causation=dispatch["event_id"])
        self.writer.emit(*transition("LockAcquired", "task", "modified", resource=self.id, run_id=self._run))
        yield self._about(150)

    def patch(self, summary: str, **details: Any) -> Script:
        self._patch = self._commit(self._proposal(summary, **details))[1]["event_id"]
        yield self._about(100)

    def rejected_patch(self, summary: str, reason: str, **evidence: Any) -> Script:
        self._commit(self._proposal(summary), reject=reason, evidence=evidence)
        yield self._about(80)

    def mismatch(self, summary: str, discrepancy: str, **evidence: Any) -> Script:
        self._mismatch = f"mm-{self.writer.hex(10)}"
        self._commit(
            transition(
                *("MismatchDetected", "mismatch", "created"),
                mismatch_id=self._mismatch,
                task_id=self.id,
                mismatch_summary=summary,
                severity_judgment="blocking",
                evidence={"discrepancy": discrepancy, **evidence},
            )
        )
        yield self._about(40)

    def consult(self, question: str, decision: str, rationale: str) -> Script:
        consult = {"consult_id": f"ac-{self.writer.hex(10)}"}
        asked = {**consult, "task_id": self.id, "mismatch_id": self._mismatch, "question": question}
        self._commit(transition("AdvisorConsultRequested", "advisor_consult", "created", **asked))
        yield self._about(50)
        answer = {**consult, "decision": decision, "rationale": rationale}
        self.writer.emit(
            *transition("AdvisorVerdictDelivered", "advisor_consult", "modified", **answer), actor=_ADVISOR
        )
        yield self._about(15)

    def review(self, severity: str, description: str, fix: str) -> Script:
        """A finding against the last patch, and its fix."""
        finding, fix_id = f"f-{self.writer.hex(10)}", f"fix-{self.writer.hex(10)}"
        found = {"severity": severity, "description": description, "related_patch_event_id": self._patch}
        self.writer.emit("FindingCreated", {"finding_id": finding, **found}, actor=records.REVIEWER)
        yield self._about(90)
        names = {"fix_id": fix_id, "related_finding_id": finding}
        self._commit(
            transition("FixProposed", "patch", "created", **names, fix_approach=fix),
            transition("FixCompleted", "patch", "modified", **names, outcome="resolved"),
        )
        yield self._about(40)
        self.writer.emit(
            "FindingResolved", {"finding_id": finding, "resolution": "fixed"}, actor=records.REVIEWER
        )
        yield self._about(10)

    def escalate(self, question: str) -> Script:
        raised = transition(
            "EscalationRaised", "task", "modified", task_id=self.id, nature_facing_summary=question
        )
        self._escalation = self._commit(raised)[1]["event_id"]
        yield self._about(10)
        yield from self.finish("aborted_advisor_decision")

    def answer(self, quote: str) -> Script:
        """The owner's reply to the escalation."""
        applied = {"escalation_event_id": self._escalation, "applied_to_task_id": self.id, "summary": quote}
        self.writer.emit("EscalationAnswerApplied", applied, actor=records.OWNER)
        yield self._about(20)

    def die(self, alarm: str) -> Script:
        """The session vanishes without a word, and the watchdog notices."""
        yield self._about(300)
        names = {"task_id": self.id, "goal_session_id": self._session}
        self.writer.emit("SilentDeathAlarmed", {**names, "alarm": alarm}, wrapped=True, actor=_WATCHDOG)
        yield self._about(5)
        self.writer.emit(
            "ExecClaimReaped", {**names, "reason": "its holder is no longer alive"}, actor=_WATCHDOG
        )
        yield self._about(30)

    def give_up(self, alarm: str) -> Script:
        self.writer.emit("RedispatchExhausted", {"task_id": self.id, "alarm": alarm}, wrapped=True)
        yield self._about(2)

    def finish(self, outcome: str = "success") -> Script:
        self._commit(payloads.run_completed(self.id, self._run, outcome))
        yield self._about(4)
        ended = {"goal_session_id": self._session, "reason": "completion", "final_status": outcome}
        self.writer.emit("GoalSessionTerminated", ended, wrapped=True)
        yield self._about(3)
        if outcome == "success":
            promoted = {"task_id": self.id, "branch": f"work/{self.id.lower()}", "outcome": "merged"}
            self.writer.emit("WorktreePromoted", promoted, wrapped=True)
        yield self._about(20)

    def replan(self, action: str) -> Script:
        yield from self.finish("aborted_for_replan")
        why = {"task_id": self.id, "trigger_source": "executor_mismatch", "suggested_action": action}
        self.writer.emit(*transition("RePlanTriggered", "task", "modified", **why))
        yield self._about(60)

    def close(self, done_by: str) -> Script:
        why = {"reason": "done_elsewhere", "superseded_by": {"ref_type": "task", "ref_id": done_by}}
        self.writer.commit(None, transition("TaskNodeClosed", "task", "modified", task_id=self.id, **why))
        yield self._about(5)

    def succeed(self, *patches: str) -> Script:
        """A whole run in which nothing goes wrong."""
        yield from self.start()
        for summary in patches:
            yield from self.patch(summary)
        yield from self.finish()

    def _proposal(self, summary: str, **details: Any) -> Event:
        return transition(
            *("PatchProposed", "patch", "created"),
            patch_id=f"patch-{self.writer.hex(10)}",
            task_id=self.id,
            content_summary=summary,
            files=[self.file],
            **details,
        )

    def _commit(self, *events: Event, **options: Any) -> list[Json]:
        return self.writer.commit(self.id, *events, session=self._session, run=self._run, **options)

    def _about(self, seconds: float) -> float:
        return seconds * self.writer.random.uniform(0.6, 1.4)
