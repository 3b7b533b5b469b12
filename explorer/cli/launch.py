"""Starting the UI."""

import gc
import os
import signal
import sys
from argparse import Namespace
from contextlib import ExitStack

from explorer.cli.arguments import COMMANDS
from explorer.cli.opening import reading_options, stdin_is_piped
from explorer.errors import EvexError
from explorer.log import Log
from explorer.source.origin import STDIN, nearest_ledger


def launch(arguments: Namespace) -> int:
    is_demo = arguments.command == "demo"
    paths = [] if is_demo else arguments.paths or ([STDIN] if stdin_is_piped() else [])
    if paths:
        _check_spelling(paths[0])
    options = {} if is_demo else reading_options(arguments)
    query = "" if is_demo else arguments.query
    if query:
        from explorer.query.parser import parse

        parse(query)
    os.environ.setdefault("TEXTUAL_FPS", "120")  # at 60, a key can wait a whole frame for its paint
    # So that temporary folders and workers are cleared away when the terminal closes.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    with ExitStack() as stack:
        log = None
        if paths or (not is_demo and nearest_ledger()):
            log = stack.enter_context(Log(paths, background=True, **options))
            log.check_listed()
        _take_terminal()
        if not log:
            if not is_demo:
                from explorer.ui.picker import DEMO, pick

                if not (choice := pick()):
                    return 0
                is_demo, paths = choice == DEMO, [choice]
            if is_demo:
                from explorer.demo.live import live_demo

                paths = [stack.enter_context(live_demo())]
            log = stack.enter_context(Log(paths, background=True, **options))
        from explorer.ui.session import Session

        session = stack.enter_context(
            Session(log, "demo: shop/.towow" if is_demo else log.origin.label, is_demo)
        )
        from explorer.ui.app import Explorer  # the session is indexing while Textual loads

        gc.freeze()
        gc.enable()
        app = Explorer(session, query)
        if refusal := app.run():
            raise EvexError(refusal)
        return app.return_code or 0


def _check_spelling(word: str) -> None:
    """A first word that is no command is taken for a path."""
    if word.isalpha() and not os.path.lexists(word):
        from explorer.query.parser import nearest

        close = nearest(word, COMMANDS)
        advice = f"did you mean `evex {close}`?" if close else "`evex --help` lists the commands"
        raise EvexError(f"{word}: no such file, folder or command; {advice}")


def _take_terminal() -> None:
    """Keys come from the terminal, also when the log comes through standard input."""
    try:
        if not os.isatty(0):
            os.dup2(terminal := os.open("/dev/tty", os.O_RDWR), 0)
            os.close(terminal)
    except OSError:
        pass
    if not (os.isatty(0) and os.isatty(1)):
        raise EvexError("the UI needs a terminal; `evex tasks` and `evex events` print to a pipe")
