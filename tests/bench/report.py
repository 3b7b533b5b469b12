"""Printing figures, and holding them against their targets."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence

from tests.bench.measure import Entrant


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


class Report:
    def __init__(self, judging: bool) -> None:
        """The targets are for the full sizes, so a quick run is not `judging`."""
        self._judging = judging
        self.verdicts: Counter[str] = Counter()

    def heading(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def note(self, text: str) -> None:
        print(f"  {text}", flush=True)

    def times(self, *entrants: Entrant | None) -> None:
        for entrant in filter(None, entrants):
            timing = entrant.timing
            spread = f"({duration(min(timing.seconds))} to {duration(max(timing.seconds))})"
            peak = megabytes(timing.peak) if timing.peak else ""
            self.note(f"{entrant.name:<26}{duration(timing.median):>10}  {spread:<24}{peak:>9}")

    def verdict(self, met: bool) -> str:
        word = ("met" if met else "MISSED") if self._judging else "not judged"
        self.verdicts[word] += 1
        return word

    def target(
        self, what: str, values: Sequence[float], unit: str = "x", least: float = 0, most: float = math.inf
    ) -> None:
        """The median of `values` is what counts. With no bound, the figure is only shown."""
        middle = statistics.median(values)
        figure = f"{what}: {middle:.2f}{unit}"
        if min(values) != max(values):
            figure += f" ({min(values):.2f} to {max(values):.2f})"
        if least or most < math.inf:
            bound = f"at least {least:g}" if least else f"at most {most:g}"
            figure += f"; target {bound}{unit}: {self.verdict(least <= middle <= most)}"
        self.note(f"-> {figure}")

    def ratio(self, above: Entrant | None, below: Entrant | None, **bounds: float) -> None:
        """One's time over the other's, run by run."""
        if not above or not below:
            self.verdicts["skipped"] += 1
            return self.note("-> skipped: a peer is not on PATH")
        ratios = [a / b for a, b in zip(above.timing.seconds, below.timing.seconds, strict=True)]
        return self.target(f"{above.name} / {below.name}", ratios, **bounds)

    def failure(self, what: str, error: Exception) -> None:
        self.verdicts["FAILED"] += 1
        self.note(f"{what} FAILED: {error}")
