#!/usr/bin/python3 -IS
"""Stands for `node` in a test's sandbox, so that each Node.js which a test starts is set up for the run.

It connects to the supervisor, and leaves the connection to `preload.cjs`, which Node runs before any other code.
"""

import _socket
import os
import sys

# As in `family.py`.
ADDRESS = "\0branchmark"
LAUNCHER = "/launcher/node"
PRELOAD = b"--require=/runtime/javascript/preload.cjs"

# The supervisor knows a launcher by this path.
if sys.argv[0] != LAUNCHER:
    os.execv(LAUNCHER, sys.argv)

# Python may have added a locale to `os.environ`.
with open("/proc/self/environ", "rb") as file:
    variables = dict(entry.split(b"=", 1) for entry in file.read().split(b"\0") if b"=" in entry[1:])
variables.setdefault(b"LD_LIBRARY_PATH", b"/node/lib")
variables[b"NODE_OPTIONS"] = PRELOAD + b" " + variables.get(b"NODE_OPTIONS", b"")

connection = _socket.socket(_socket.AF_UNIX)
if connection.connect_ex(ADDRESS) == 0:
    # The supervisor looks at this process before it answers, and must still find the launcher there.
    connection.recv(1, _socket.MSG_PEEK)
    os.set_inheritable(connection.fileno(), True)
    variables[b"BRANCHMARK_CONNECTION"] = b"%d %d" % (os.getpid(), connection.fileno())
os.execve("/node/bin/node", [LAUNCHER, *sys.argv[1:]], variables)
