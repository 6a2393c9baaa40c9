"""Runs the statements that `interfaces.python` sends. It needs nothing installed, so a peer's Python can run it."""

import json
import os
import sys
import warnings

warnings.simplefilter("ignore")
variables = {}
for line in sys.stdin:
    code, given, folder = json.loads(line)
    os.chdir(folder)
    variables |= given
    exec(code, variables)
    print("done", flush=True)
