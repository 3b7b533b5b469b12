"""Running the installed command."""

import json
import os
import select
import subprocess
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from tests.terminal import EVEX


class Result(NamedTuple):
    status: int
    out: bytes
    notes: list[str]

    @property
    def text(self):
        return self.out.decode()

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def column(self, key):
        return [row[key] for row in self.rows]


def evex(*arguments, input=None, env=None, cwd=None):
    source = {"stdin": DEVNULL} if input is None else {"input": input}
    done = subprocess.run(
        [EVEX, *arguments], capture_output=True, env=os.environ | (env or {}), cwd=cwd, timeout=60, **source
    )
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return Result(done.returncode, done.stdout, done.stderr.decode().splitlines())


@contextmanager
def running(*arguments, stdin=DEVNULL):
    with subprocess.Popen([EVEX, *arguments], stdin=stdin, stdout=PIPE, stderr=PIPE, bufsize=0) as process:
        try:
            yield process
        finally:
            process.kill()


def next_line(process):
    assert select.select([process.stdout], [], [], 60)[0], "nothing came"
    return process.stdout.readline()
