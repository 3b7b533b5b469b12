"""Writing a file whole or not at all, and never over another unasked."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from explorer.errors import EvexError
from explorer.progress import Monitor


def write_file(path: str, content: Iterable[bytes], may_replace: bool, monitor: Monitor) -> int | None:
    """The size written, or None if the file exists and may not be replaced."""
    # A new file claims its name at once; an old one stays until its replacement is whole.
    target = f"{path}.{time.time_ns()}.part" if may_replace else path
    try:
        with open(target, "xb") as stream:
            try:
                for piece in content:
                    monitor.check()
                    stream.write(piece)
                stream.flush()
                if may_replace:
                    os.replace(target, path)
            except BaseException:
                with suppress(OSError):
                    os.unlink(target)
                raise
            return stream.tell()
    except FileExistsError:
        return None
    except OSError as error:
        raise EvexError(f"cannot save {path}: {error.strerror}") from None
