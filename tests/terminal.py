"""The installed command in a real pseudo-terminal, with its screen emulated."""

import os
import sysconfig
import time

import pexpect
import pyte

EVEX = os.path.join(sysconfig.get_path("scripts"), "evex")


class Terminal:
    def __init__(self, *command, columns=120, lines=36, cwd=None, env=None):
        self.screen = pyte.Screen(columns, lines)
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {})
        environment |= {"COLUMNS": str(columns), "LINES": str(lines)}  # a test runner may have set its own
        program, *arguments = map(str, command)
        self.process = pexpect.spawn(
            program, arguments, cwd=cwd, env=environment, dimensions=(lines, columns)
        )
        self.process.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

    @property
    def text(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    def read(self, timeout):
        """Whether anything came."""
        try:
            data = self.process.read_nonblocking(1 << 20, timeout)
        except pexpect.TIMEOUT:
            return False
        self.output += data
        self._stream.feed(data)
        return True

    def wait_for(self, *texts, without=(), timeout=60):
        deadline = time.monotonic() + timeout
        while not all(text in self.text for text in texts) or any(text in self.text for text in without):
            assert time.monotonic() < deadline, f"never saw {texts} without {without} in:\n{self.text}"
            try:
                self.read(0.1)
            except pexpect.EOF:
                raise AssertionError(f"it ended before {texts}:\n{self.text}") from None

    def press(self, keys):
        self.process.send(keys)

    def exit_status(self):
        self.process.expect(pexpect.EOF, timeout=60)
        self.output += self.process.before
        self.process.close()
        return self.process.exitstatus
