"""Becomes the JVM of blind runs, whose command is its arguments, and leaves a process that runs `java_relay.py`."""

import _socket
import os
import sys

# A pipe could be opened through /proc, and a socket cannot.
ours, theirs = _socket.socketpair()
if os.fork() == 0:
    # A second fork keeps the relay out of the JVM's children, which a test may count or end.
    if os.fork() == 0:
        theirs.close()
        # The JVM need not wait for these imports.
        from java_relay import relay

        relay(ours.detach())
    os._exit(0)
os.wait()
os.dup2(theirs.fileno(), 0)
os.execv(sys.argv[1], sys.argv[1:])
