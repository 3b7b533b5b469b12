"""The value under the cursor, for the rest of the app."""

import json
import re

from explorer.formats.spans import UNKNOWN, Outline, value_text
from explorer.text import encodable
from explorer.ui.body.nodes import Kind, Node

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class Selection:
    """Cheap to make: the value is copied only when it is asked for, which any thread may do."""

    def __init__(self, node: Node) -> None:
        lineage = node.lineage()
        self.path: tuple[str | int, ...] = tuple(each.step for each in lineage)
        stages = [""]
        for each, step in zip(lineage, self.path, strict=True):
            stages[-1] += _jq_step(step)
            if each.kind is Kind.JSON and each is not node:
                stages.append("")
        self.jq = " | fromjson | ".join("." + stage.removeprefix(".") for stage in stages)
        self.embedded = len(stages) > 1  # it lies in JSON inside a string, and `path` leads through that
        self._raw, self._start, self._end = node.outline.raw, node.member.start, node.end
        self._prose = node.prose

    @property
    def value(self) -> bytes:
        """The value's JSON, as written."""
        if self._end == UNKNOWN:
            self._end = Outline(self._raw).container(self._start).end
        return self._raw[self._start : self._end]

    def text(self) -> str:
        """A string's decoded text, or else the JSON as written."""
        if self._prose.escaped:  # by pieces, so that a thread that calls this lets the UI run
            return "".join(self._prose.piece(number) for number in range(self._prose.pieces))
        return value_text(self.value)


def _jq_step(step: str | int) -> str:
    if isinstance(step, str) and _NAME.fullmatch(step):
        return "." + step
    return f"[{encodable(json.dumps(step, ensure_ascii=False))}]"
