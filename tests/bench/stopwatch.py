"""Runs `stopwatch.py SECONDS OUTPUT COMMAND...` and prints the command's status, time, CPU and peak memory.

A process inherits the peak memory of the one that starts it, so this one stays as small as it can.
The peak is that of the largest single process, among the command and the workers that it waited for.
"""

import os
import signal
import sys
import time

limit, output, *command = sys.argv[1:]
to_output = (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
started = time.perf_counter()
child = os.posix_spawn(command[0], command, os.environ, file_actions=[to_output])
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.alarm(int(limit))
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - started
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, peak)
