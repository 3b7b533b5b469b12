"""The command line's grammar and help."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from explorer import __version__, formats


class Command(NamedTuple):
    does: str
    example: str
    subject: str = ""  # its first argument


COMMANDS = {
    "demo": Command("open the UI on a generated ledger that keeps growing", "evex demo"),
    "status": Command("bring the hot index up to date, and report on it", "evex status --json"),
    "tasks": Command("list tasks", "evex tasks -q is:stuck --at 2026-07-01T10:00"),
    "task": Command("one task's timeline", "evex task T-DB-01 --raw | jq .payload", "TASK"),
    "events": Command("events that match a query", "evex events -q 'level:error since:2h' --follow"),
    "show": Command("one record, by id or as FILE:LINE", "evex show events.log:7 --field payload", "EVENT"),
    "why": Command("a task's failure trace", "evex why T-DB-01 --markdown > report.md", "TASK"),
    "verify": Command("check all that is derived against a full replay", "evex verify"),
}
_PATH_HELP = (
    "a .towow folder, the project that holds one, a folder of logs, files, or - for a pipe "
    "(default: the nearest .towow)"
)
_SUBJECT_HELP = {"TASK": "a task's id, as `evex tasks` lists it", "EVENT": "an event's id, or FILE:LINE"}
_EXAMPLES = """\
examples:
  evex                          browse the nearest .towow ledger
  evex ~/.claude/projects       browse Claude Code's transcripts
  kubectl logs -f pod | evex    browse a pipe
{commands}

Exit status: 0 found, 1 nothing matched, 2 an error or an answer cut short.
`evex COMMAND --help` has each command's options. In the UI, ? opens the manual."""


class _Layout(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # Asking argparse for the terminal's width imports shutil, which every command would wait for.
        super().__init__(prog, 2, 28, min(os.get_terminal_size().columns or 80, 100) if os.isatty(1) else 80)


class _Completion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, _: Any, shell: Any, __: Any = None) -> None:
        import shtab

        whole = _main_parser(with_paths=False)
        commands = whole.add_subparsers()
        for name, command in COMMANDS.items():
            _add_arguments(commands.add_parser(name, help=command.does), name)
        sys.stdout.write(shtab.complete(whole, shell))
        parser.exit()


class _Query(argparse.Action):
    """Given twice, both must hold."""

    def __call__(self, _: Any, arguments: argparse.Namespace, query: Any, __: Any = None) -> None:
        arguments.query = f"({arguments.query}) ({query})" if arguments.query else query


def _typed(word: str) -> str:
    """An ASCII locale leaves other bytes undecoded, and they would match nothing in a UTF-8 log."""
    return word.encode(errors="surrogateescape").decode(errors="surrogateescape")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Only the named command's parser is built. Options may come before it."""
    argv = list(argv)
    first = next(
        (n for n, word in enumerate(argv) if word[:1] != "-" and not (n and _takes_value(argv[n - 1]))), None
    )
    if first is None or argv[first] not in COMMANDS or "--" in argv[:first]:
        parser = _main_parser(with_paths=True)
        parser.set_defaults(command="")
        return parser.parse_intermixed_args(_joined(argv))
    name = argv.pop(first)
    command = COMMANDS[name]
    parser = argparse.ArgumentParser(
        f"evex {name}",
        description=command.does,
        epilog=f"example:\n  {command.example}",
        formatter_class=_Layout,
    )
    _add_arguments(parser, name)
    parser.set_defaults(command=name)
    return parser.parse_args(argv) if "--" in argv else parser.parse_intermixed_args(_joined(argv))


def _takes_value(word: str) -> bool:
    named = ("-q", "--query", "--at", "--count-by", "--format", "--config", "--completion")
    return word in named or (word.startswith("--") and word.endswith("-field"))


def _joined(argv: list[str]) -> list[str]:
    """Let a query start with a minus, as in `-q -actor:daemon`."""
    words = iter(argv)
    return [
        f"--query={value}" if word in ("-q", "--query") and (value := next(words, None)) is not None else word
        for word in words
    ]


def _main_parser(with_paths: bool) -> argparse.ArgumentParser:
    listing = "\n".join(
        f"  {name + ' ' + command.subject:<13}{command.does}" for name, command in COMMANDS.items()
    )
    parser = argparse.ArgumentParser(
        "evex",
        usage="evex [PATH ...] [options]\n       evex COMMAND [PATH ...] [options]",
        description=f"A read-only terminal explorer for AI agents' event history.\n\ncommands:\n{listing}",
        epilog=_EXAMPLES.format(
            commands="\n".join(f"  {COMMANDS[name].example}" for name in ("events", "why"))
        ),
        formatter_class=_Layout,
    )
    parser.add_argument("--version", action="version", version=f"evex {__version__}")
    parser.add_argument(
        "--completion",
        choices=("bash", "zsh", "tcsh"),
        action=_Completion,
        help="print a shell completion script",
    )
    if with_paths:
        _add_arguments(parser, "")
    return parser


def _add_arguments(parser: argparse.ArgumentParser, name: str) -> None:
    if name == "demo":
        return
    add = parser.add_argument
    if name and (subject := COMMANDS[name].subject):
        add("subject", metavar=subject, type=_typed, help=_SUBJECT_HELP[subject])
    paths: Any = add("paths", nargs="*", metavar="PATH", help=_PATH_HELP)
    paths.complete = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}
    if name in ("", "tasks", "task", "events"):
        example = "is:stuck errors>2" if name == "tasks" else 'type:Commit* -actor:daemon "timed out"'
        add("-q", "--query", action=_Query, type=_typed, default="", help=f"a filter such as '{example}'")
    if name in ("task", "events"):
        add("-f", "--follow", action="store_true", help="go on printing events as they arrive")
        add("--count-by", metavar="KEY", help="count the values of a key, such as type, or of a field path")
    if name == "tasks":
        add("--at", metavar="WHEN", help="as they stood at a sequence number or a time, inclusive")
    if name:
        shapes = parser.add_mutually_exclusive_group()
        shapes.add_argument("--json", action="store_true", help="print JSON Lines")
        if name in ("task", "events", "show", "why"):
            shapes.add_argument("--raw", action="store_true", help="print the records' original bytes")
        if name == "why":
            shapes.add_argument("--markdown", action="store_true", help="print the trace for a bug report")
    if name == "show":
        add("--field", metavar="PATH", help="print one value, such as payload.patches[0].summary")
    add("--hot-only", action="store_true", help="ignore archives and their catalogue")
    reading = parser.add_argument_group("reading other logs")
    reading.add_argument(
        "--format", choices=formats.NAMES, metavar="NAME", help="one of " + ", ".join(formats.NAMES)
    )
    for field in formats.FIELDS:
        reading.add_argument(f"--{field}-field", metavar="PATH", help=f"where a record keeps its {field}")
    reading.add_argument(
        "--config", metavar="FILE", help='a TOML file with the same keys: task-field = "ctx.job"'
    )
