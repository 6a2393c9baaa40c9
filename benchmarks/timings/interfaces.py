"""The three ways in: a command, Python and the server. Each job is given as a function of the input's size."""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from .case import Interface
from .processes import PARROTLET, cost_of_command, cost_to

WARM_UP_SIZE = 5
TEXT = "open(path, encoding='utf-8').read()"
"""For a statement whose `path` is a text file."""


def command(arguments, *, stdin=None, program=PARROTLET):
    """A new process each time, so start-up counts. `stdin` gives a file to pipe in."""

    def run(size):
        return cost_of_command([*program, *arguments(size)], stdin=stdin(size).read_bytes() if stdin else b"")

    return Interface("command", lambda: contextlib.nullcontext(run))


def python(setup, statement, names, *, interpreter=sys.executable):
    """As in `timeit`. `names` gives the variables of both."""

    @contextlib.contextmanager
    def opened():
        worker = [interpreter, "-P", Path(__file__).with_name("worker.py")]
        with subprocess.Popen(worker, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

            def execute(code, variables, folder):
                print(json.dumps([code, variables, folder], default=str), file=process.stdin, flush=True)
                if not process.stdout.readline():
                    raise SystemExit(f"this failed: {code}")

            def run(size, code=statement):
                variables = names(size)
                with tempfile.TemporaryDirectory() as folder:
                    return cost_to(process, lambda: execute(code, variables, folder))

            run(WARM_UP_SIZE, f"{setup}\n{statement}")
            yield run

    return Interface("Python", opened)


def server(client, fields, *, options=tuple):
    """One request at a time, to a new server. `client` is from `clients`."""

    @contextlib.contextmanager
    def opened():
        serve = [*PARROTLET, "serve", "--port", "0", "--wyoming", "0", "--max-characters", "100000", *options()]
        with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as process:
            try:
                ports = ports_of(process)

                def run(size):
                    request = fields(size)
                    return cost_to(process, lambda: client(ports, request))

                run(WARM_UP_SIZE)
                yield run
            finally:
                process.kill()

    return Interface("server", opened)


def ports_of(process):
    """By scheme, from the server's log."""
    log = ""
    for line in process.stderr:
        log += line
        if "listening on" in line:
            return {scheme: int(port) for scheme, port in re.findall(r"(\w+)://127.0.0.1:(\d+)", log)}
    raise SystemExit(f"the server did not start:\n{log}")
