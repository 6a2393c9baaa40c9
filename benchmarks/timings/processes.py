"""What a job costs another process, on Linux."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PARROTLET = (sys.executable, "-m", "parrotlet")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """At the peak."""


def cost_of_command(command, *, stdin=b"", stdout=subprocess.DEVNULL):
    """Runs it in an empty folder. Linux starts a child's peak at its parent's, so the caller should stay small."""
    command = list(map(str, command))
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout, stderr=errors, cwd=folder)
        with process.stdin:
            process.stdin.write(stdin)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{errors.read().decode()}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def cost_to(process, job):
    """For a process that stays alive, and does the work while `job` waits. Its peak counts from its start."""
    folder = Path(f"/proc/{process.pid}")

    def cpu_seconds():
        user, system = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    spent, began = cpu_seconds(), time.perf_counter()
    job()
    seconds = time.perf_counter() - began
    kilobytes = int(re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[1])
    return Cost(seconds, cpu_seconds() - spent, kilobytes * 1024 / 1e6)
