"""Checks an installed `evex` away from the checkout: `python -m tests.installed PATH/TO/evex`."""

import subprocess
import sys
import tempfile

from tests.terminal import Terminal


def check(evex):
    with tempfile.TemporaryDirectory() as home:
        usage = subprocess.run([evex, "--help"], cwd=home, capture_output=True, text=True, check=True).stdout
        assert "examples:" in usage
        with Terminal(
            evex, "demo", cwd=home, env={"HOME": home, "EVEX_CACHE_DIR": f"{home}/cache"}
        ) as terminal:
            terminal.wait_for("All events", "live", "not scanned")
            terminal.press("a")
            terminal.wait_for("archives scanned")
            terminal.press("?")
            terminal.wait_for("Go to the next error")
            terminal.press("l")
            terminal.wait_for("Find out why a task failed")
            terminal.press("\x03")
            assert terminal.exit_status() == 0


if __name__ == "__main__":
    check(sys.argv[1])
    print("The installed command works.")
