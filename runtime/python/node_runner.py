"""Starts Node.js anew for each request. Its arguments are Node's own, and end with `run-file.cjs`'s."""

import json
import os
import re
import sys

from supervisor import REQUEST, serve


def run() -> None:
    only = json.loads(os.pread(REQUEST, os.fstat(REQUEST).st_size, 0)).get("only")
    # node:test takes its filter from the command line alone, and matches it against a test's own name.
    name = only and re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", only.split(" > ")[-1])
    os.execvp("node", ["node", *([f"--test-name-pattern=^{name}$"] if name else []), *sys.argv[1:]])


serve(run, admits=lambda _: False)
