"""Serves a test's processes for a runner that has no supervisor. Its argument is the path of their launcher.

Each run is two lines of JSON each way: the request and its journal's path, then any line and what was sent back.
"""

import json
import select
import sys

from family import Family, is_launcher, listen, wait_for_input
from supervisor import read_line

listener = listen()


def next_request() -> bytes:
    """A process that starts between runs is sent nothing."""
    while 0 not in select.select([0, listener], [], [])[0]:
        listener.accept()[0].close()
    return read_line(0)


while request := next_request():
    family = Family(listener, is_launcher(sys.argv[1]))
    family.offer(json.loads(request))
    print(json.dumps(family.journal_path), flush=True)
    wait_for_input(family)
    read_line(0)
    print(json.dumps(family.end()), flush=True)
