"""The speed targets on Flowness ledgers, beside the peers."""

from pathlib import Path

from explorer.demo.bulk import KNOWN_TASK, KNOWN_TASK_EVENTS
from explorer.demo.ledger import LedgerWriter
from explorer.demo.noise import RARE_PHRASE
from tests.bench import peers
from tests.bench.inputs import Inputs, bytes_in
from tests.bench.measure import Entrant, Runner, require
from tests.bench.report import Report, megabytes

_SHORT = 4  # work that takes milliseconds is noisier, so it runs this many times as often


def first_open(inputs: Inputs, runner: Runner, report: Report) -> None:
    for events in inputs.sizes:
        ledger = inputs.ledger(events)
        report.heading(f"First open and index size, {events:,} events ({megabytes(bytes_in(ledger))})")
        evex = Entrant("evex", runner.evex("status", ledger, "--json"), runner.empty_cache)
        lnav = peers.lnav(ledger, "-n", "-q")
        found = runner.rows(evex.command)[0]["hot_events"]
        require(found == events, f"evex counts {found} events, not {events}")
        if counting := peers.lnav(ledger, "-n", *peers.LNAV_COUNT):
            found = runner.rows(counting.command)[0]["events"]
            require(events // 2 < found <= events, f"lnav counts {found} events, not {events}")
            if found < events:
                report.note(f"lnav stops after {found:,} events, so the ratio errs in its favour")
        runner.race(evex, lnav)
        report.times(evex, lnav)
        report.ratio(lnav, evex, least=2.5)
        report.target("largest evex process", [evex.timing.peak / 1e6], " MB", most=200)
        report.target("cache / log", [100 * bytes_in(runner.cache) / bytes_in(ledger)], "%", most=8)


def one_task(inputs: Inputs, runner: Runner, report: Report) -> None:
    report.heading("One task's timeline, index warm")
    fields = []
    for events in inputs.sizes:
        ledger = inputs.ledger(events)
        runner.time(runner.evex("status", ledger))
        field = _timeline(runner, ledger), peers.ripgrep(ledger, KNOWN_TASK), peers.duckdb(ledger, KNOWN_TASK)
        _check_timelines(runner, *field)
        for entrant in filter(None, field):
            entrant.name += f" at {events:,}"
        fields.append(field)
    (small, small_rg, small_duckdb), (large, rg, duckdb) = fields
    runner.race(*fields[0], *fields[1], repeat=_SHORT)
    report.times(*fields[0], *fields[1])
    report.ratio(small_rg, small)
    report.ratio(small_duckdb, small)
    report.ratio(rg, large, least=2)
    report.ratio(duckdb, large, least=10)
    report.ratio(large, small, most=1.3)


def reopen(inputs: Inputs, runner: Runner, report: Report) -> None:
    for events in inputs.sizes:
        report.heading(f"Reopen after two appended events, {events:,} events")
        original = inputs.ledger(events)
        writer = LedgerWriter(runner.clone(original, peers.segment_files(original)[-1]), seq=events)

        def append(writer: LedgerWriter = writer) -> None:
            writer.heartbeat()
            writer.heartbeat()

        status = runner.evex("status", writer.root, "--json")
        grown, same = Entrant("two appended", status, append), Entrant("none appended", status)
        runner.empty_cache()
        runner.time(status)
        runner.race(grown, same, repeat=_SHORT)
        append()
        (answer,) = runner.rows(status)
        require(answer["hot_events"] == writer.seq, f"evex counts {answer['hot_events']}, not {writer.seq}")
        report.times(grown, same)
        report.target("lines parsed", [answer["lines_parsed"]], "", most=2)
        report.ratio(grown, same, most=1.3)


def through_archives(inputs: Inputs, runner: Runner, report: Report) -> None:
    ledger = inputs.archived_ledger()
    report.heading(f"One task through {inputs.archives} archives, {inputs.archived_events:,} events")

    def index_hot_only() -> None:
        runner.empty_cache()
        (status,) = runner.rows(runner.evex("status", ledger, "--json"))
        require(status["archives_unscanned"] == inputs.archives, "the first scan would not be the first")

    later, rg = _timeline(runner, ledger, "evex, later scan"), peers.ripgrep(ledger, KNOWN_TASK, "-z")
    first = Entrant("evex, first scan", later.command, index_hot_only)
    index_hot_only()
    _check_timelines(runner, first, rg)
    _check_timelines(runner, later)
    runner.race(first, later, rg)
    report.times(first, later, rg)
    report.ratio(first, rg, most=1.5)
    report.ratio(rg, later, least=5)


def text_search(inputs: Inputs, runner: Runner, report: Report) -> None:
    text = RARE_PHRASE.lower()  # the records have a capital, so only a caseless search finds it
    for events in inputs.sizes:
        ledger = inputs.ledger(events)
        report.heading(f"Caseless search of every body, {events:,} events")
        evex = Entrant("evex", runner.evex("events", ledger, "-q", f'"{text}"', "--json"))
        rg = peers.ripgrep(ledger, text, "-i")
        found = _ids(runner, evex)
        require(not rg or _ids(runner, rg) == found, "evex and rg find different records")
        report.note(f"{len(found):,} records match")
        runner.race(evex, rg, repeat=2)
        report.times(evex, rg)
        report.ratio(evex, rg, **({"most": 2} if events == inputs.sizes[-1] else {}))


def _timeline(runner: Runner, ledger: Path, name: str = "evex") -> Entrant:
    return Entrant(name, runner.evex("task", KNOWN_TASK, ledger, "--json"))


def _check_timelines(runner: Runner, evex: Entrant, *others: Entrant | None) -> None:
    """A peer finds only the records that name the task. evex must find those, and the ones joined to them."""
    whole = _ids(runner, evex)
    require(len(whole) == KNOWN_TASK_EVENTS, f"evex finds {len(whole)} events, not {KNOWN_TASK_EVENTS}")
    for peer in filter(None, others):
        found = _ids(runner, peer)
        require(len(found) > len(whole) // 2, f"{peer.name} finds only {len(found)} of the task's events")
        require(found <= whole, f"{peer.name} finds records that evex does not")


def _ids(runner: Runner, entrant: Entrant) -> set[str]:
    return {row.get("id") or row["event_id"] for row in runner.rows(entrant.command)}
