"""Serves the processes that a test starts. Each gets the run's settings, and can send back lines of text.

The settings hold the switch of a blind run, so they are in no file, variable or argument. They are sent over a socket,
and only to a process that has not yet run any code of the test's.
"""

import contextlib
import json
import os
import select
import socket
import struct
import sys
from collections.abc import Callable
from typing import Any

# An abstract address, which needs no file. `child.py` and the launchers repeat it.
ADDRESS = "\0branchmark"
JOURNAL_BYTES = 16 * 1024 * 1024
# The kernel's flag for a process that was forked and has not executed a program since.
PF_FORKNOEXEC = 0x40

Json = dict[str, Any]


def read_process(process: int, name: str) -> bytes:
    with open(f"/proc/{process}/{name}", "rb") as file:
        return file.read()


def is_new_python(process: int) -> bool:
    flags = int(read_process(process, "stat").rpartition(b")")[2].split()[6])
    return not flags & PF_FORKNOEXEC and os.path.samefile(f"/proc/{process}/exe", sys.executable)


def is_launcher(path: str) -> Callable[[int], bool]:
    """A launcher is a script of ours. Python runs it in isolated mode, so that no variable adds code to it."""
    return lambda process: read_process(process, "cmdline").split(b"\0")[1:3] == [b"-IS", path.encode()]


def listen() -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(ADDRESS)
    listener.listen(socket.SOMAXCONN)
    listener.setblocking(False)
    return listener


class Family:
    """The processes of one run. Its owner selects on `readers` and `writers`, and passes the ready ones to `serve`."""

    def __init__(self, listener: socket.socket, admits: Callable[[int], bool]) -> None:
        self.listener = listener
        self.admits = admits
        self.journal, self.journal_end = os.pipe()
        os.set_blocking(self.journal, False)
        self.journal_path = f"/proc/{os.getpid()}/fd/{self.journal_end}"
        self.readers = [listener, self.journal]
        self.writers: dict[socket.socket, memoryview] = {}
        self.answered: set[tuple[int, bytes]] = set()
        self.settings = b""
        self.received = bytearray()

    def offer(self, request: Json) -> None:
        """The token stays behind, since only the test's own process may write a record."""
        self.settings = json.dumps({**request, "token": None, "journal": self.journal_path}).encode()

    def serve(self, ready: list[object]) -> None:
        if self.journal in ready:
            self.read_journal()
        if self.listener in ready:
            self.accept()
        for connection in self.writers.keys() & ready:
            self.send(connection)

    def read_journal(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self.received += os.read(self.journal, 1 << 20)[: JOURNAL_BYTES - len(self.received)]

    def accept(self) -> None:
        try:
            connection, _ = self.listener.accept()
        except OSError:
            return
        if self.is_first_request(connection):
            connection.setblocking(False)
            self.writers[connection] = memoryview(self.settings)
        else:
            connection.close()

    def is_first_request(self, connection: socket.socket) -> bool:
        """Our start-up code asks before any other code runs, so a second request is the test's own."""
        try:
            process, _, _ = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
            # A process keeps its number when it executes another program, but gets new random addresses.
            program = (process, read_process(process, "auxv"))
            if program in self.answered or not is_new_python(process) or not self.admits(process):
                return False
        except OSError:
            return False
        self.answered.add(program)
        return True

    def send(self, connection: socket.socket) -> None:
        rest = self.writers.pop(connection)
        try:
            rest = rest[connection.send(rest) :]
        except BlockingIOError:
            pass
        except OSError:
            rest = rest[:0]
        if rest:
            self.writers[connection] = rest
        else:
            connection.close()

    def end(self) -> list[str]:
        """Returns the lines that were sent back, in order."""
        self.read_journal()
        for connection in self.writers:
            connection.close()
        os.close(self.journal)
        os.close(self.journal_end)
        return self.received.decode(errors="replace").split("\n")[:-1]


def wait_for_input(family: Family) -> None:
    """Serves the family until there is something on standard input."""
    readable: list[object] = []
    while 0 not in readable:
        readable, writable, _ = select.select([0, *family.readers], family.writers, [])
        family.serve(readable + writable)
