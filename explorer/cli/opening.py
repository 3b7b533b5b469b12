"""From arguments to an open log."""

import os
import stat
from argparse import Namespace
from collections.abc import Iterator
from itertools import islice
from typing import Any

from explorer import formats
from explorer.cli.output import complain
from explorer.errors import EvexError
from explorer.index.selection import Selection
from explorer.log import Log
from explorer.source.origin import STDIN, nearest_ledger

_SAMPLED_EVENTS = 1000


def reading_options(arguments: Namespace) -> dict[str, Any]:
    """Keywords for `Log`. An option on the command line overrides the same key in the file."""
    names = ["format", *(f"{field}_field" for field in formats.FIELDS)]
    settings = _settings(arguments.config, names) if arguments.config else {}
    settings |= {name: value for name in names if (value := getattr(arguments, name))}
    fields = {name.removesuffix("_field"): path for name, path in settings.items() if name != "format"}
    return {"hot_only": arguments.hot_only, "format": settings.get("format"), "fields": fields}


def absent_fields(log: Log) -> Iterator[str]:
    """A warning for each mapped field that looks misspelt."""
    for name, path in log.history.options.fields.items():
        from explorer.query.line import reached

        steps, view = tuple(path.lstrip(".").split(".")), log.view
        events = islice(Selection(view, ((span, span.events) for span in view.spans)), _SAMPLED_EVENTS)
        if view.events and not any(any(reached(event.body, steps)) for event in events):
            which = (
                "no record"
                if view.events <= _SAMPLED_EVENTS
                else f"none of the first {_SAMPLED_EVENTS:,} records"
            )
            yield f"{name}-field: {which} has {path}"


def _settings(path: str, names: list[str]) -> dict[str, str]:
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as stream:
            table = tomllib.loads(stream.read())
    except ValueError as error:
        raise EvexError(f"{path}: expected UTF-8 TOML: {error}") from None
    settings = {key.replace("-", "_"): value for key, value in table.items()}
    for key, value in settings.items():
        if key not in names or not isinstance(value, str) or not value:
            keys = ", ".join(name.replace("_", "-") for name in names)
            raise EvexError(
                f"{path}: cannot use {key.replace('_', '-')}; the keys are {keys}, each with a name in quotes"
            )
    return settings


def stdin_is_piped() -> bool:
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def paths_for_command(arguments: Namespace) -> list[str]:
    """A ledger comes before a pipe, which in a script or a `while read` loop is meant for something else."""
    paths: list[str] = arguments.paths
    if paths or not stdin_is_piped():
        return paths
    if nearest_ledger():
        complain("reading the nearest ledger; name - to read standard input, or a path to silence this")
        return []
    return [STDIN] if _has_input() else []


def _has_input() -> bool:
    import fcntl
    import select
    import termios

    select.select([0], [], [])
    return any(fcntl.ioctl(0, termios.FIONREAD, bytes(4)))
