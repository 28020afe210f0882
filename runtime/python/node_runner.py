"""Starts Node.js anew for each request. Its arguments are Node's own, and end with `run-file.cjs`'s."""

import json
import os
import re
import sys

from family import is_launcher
from supervisor import REQUEST, serve

# As in `node_launcher.py`.
LAUNCHER = "/launcher/node"
PRELOAD = "--require=/runtime/javascript/preload.cjs"
# A watched function's frame is larger, so it gets about twice the usual stack.
WATCHED_STACK = "--stack-size=2000"


def run() -> None:
    request = json.loads(os.pread(REQUEST, os.fstat(REQUEST).st_size, 0))
    only = request.get("only")
    # node:test takes its filter from the command line alone, and matches it against a test's own name.
    name = only and re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", only.split(" > ")[-1])
    os.environ["NODE_OPTIONS"] = f"{PRELOAD} {os.environ.get('NODE_OPTIONS', '')}"
    options = [f"--test-name-pattern=^{name}$"] if name else []
    if "watch" in request:
        options.append(WATCHED_STACK)
    os.execv("/node/bin/node", [LAUNCHER, *options, *sys.argv[1:]])


serve(run, is_launcher(LAUNCHER))
