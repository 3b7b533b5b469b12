"""The `evex` command. It never imports Textual unless it starts the UI."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn


def main() -> NoReturn:
    gc.disable()  # a command is over before a collection would pay; what runs for long turns it on again
    status = run(sys.argv[1:])
    os._exit(status)  # everything is written and closed, and freeing a large log's objects takes long


def run(argv: Sequence[str]) -> int:
    """Exit status: 0 found, 1 nothing matched or a difference found, 2 an error or an answer cut short."""
    from explorer.cli.arguments import parse_arguments
    from explorer.cli.output import complain, explain_query_error
    from explorer.errors import EvexError, QueryError

    arguments = parse_arguments(argv)
    try:
        if arguments.command in ("", "demo"):
            from explorer.cli.launch import launch

            return launch(arguments)
        from explorer.cli.commands import run_command

        return run_command(arguments)
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return 130
    except QueryError as error:
        explain_query_error(error)
    except EvexError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    return 2
