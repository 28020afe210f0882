"""One Node.js process that runs tests. `channel.cjs` is the other end of its socket."""

import contextlib
import json
import os
import signal
import socket
from typing import Any

from family import Json

# As in `node_launcher.py`.
LAUNCHER = "/launcher/node"
PRELOAD = "--require=/runtime/javascript/preload.cjs"
CHANNEL = 3
OUTPUT_BYTES = 256 * 1024
LINE_BYTES = 128 * 1024 * 1024
SEND_SECONDS = 60
TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


class Driver:
    def __init__(self, folder: str, arguments: list[str], variables: dict[str, str]) -> None:
        self.channel, far_end = socket.socketpair()
        self.channel.settimeout(SEND_SECONDS)
        self.output, output_end = os.pipe()
        os.set_blocking(self.output, False)
        self.readers: list[Any] = [self.channel, self.output]
        self.received = bytearray()
        self.printed = bytearray()

        variables = {**os.environ, **variables, "PWD": folder}
        variables["NODE_OPTIONS"] = f"{PRELOAD} {os.environ.get('NODE_OPTIONS', '')}"
        descriptors = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, output_end, 1),
            (os.POSIX_SPAWN_DUP2, output_end, 2),
            (os.POSIX_SPAWN_DUP2, far_end.fileno(), CHANNEL),
        ]
        os.chdir(folder)
        argv = [LAUNCHER, *arguments]
        self.process = os.posix_spawn("/node/bin/node", argv, variables, file_actions=descriptors, setsid=True)
        far_end.close()
        os.close(output_end)

    def send(self, message: object) -> None:
        """A process that does not listen has ended, or will run out of time."""
        with contextlib.suppress(OSError):
            self.channel.sendall(f"{json.dumps(message)}\n".encode())

    def receive(self, token: str) -> list[Json]:
        """Returns the new messages. A test can write to the socket too, but does not know the token."""
        chunk = b""
        with contextlib.suppress(OSError):
            chunk = self.channel.recv(1 << 20)
        if not chunk:
            self.readers.remove(self.channel)
        self.received += chunk[: LINE_BYTES - len(self.received)]
        if b"\n" not in chunk:
            return []
        *lines, self.received = self.received.split(b"\n")
        messages = []
        for line in lines:
            if line.startswith(token.encode()):
                with contextlib.suppress(ValueError, TypeError):
                    messages.append(dict(json.loads(line[len(token) :])))
        return messages

    def read_output(self) -> None:
        """One read empties the pipe."""
        with contextlib.suppress(BlockingIOError):
            chunk = os.read(self.output, 1 << 20)
            self.printed += chunk[: OUTPUT_BYTES - len(self.printed)]
            if not chunk and self.output in self.readers:
                self.readers.remove(self.output)

    def take_output(self) -> str:
        self.read_output()
        printed, self.printed = self.printed, bytearray()
        return printed.decode(errors="replace")

    def cpu_seconds(self) -> float:
        """Its own time, and that of the children that it has waited for."""
        with open(f"/proc/{self.process}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
        return sum(map(int, fields[11:15])) / TICKS_PER_SECOND

    def has_ended(self) -> bool:
        return os.waitid(os.P_PID, self.process, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def stop(self) -> int:
        """Ends it with its children, and returns its exit code. That is negative for a signal."""
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(OSError):
                kill(self.process, signal.SIGKILL)
        _, status = os.waitpid(self.process, 0)
        self.channel.close()
        os.close(self.output)
        return os.waitstatus_to_exitcode(status)
