import atexit
import json
import os
import secrets
import shlex
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from .async_client import AsyncClient
from .client import Client
from .errors import InfrastructureError

STOP_SECONDS = 60
LINES_IN_ERROR = 12


class Service:
    """Starts `branchmark serve` on a free port, and returns once it listens.

    It stops on `close`, at the end of a `with` block, or when this process ends, even by `kill -9`.
    `options` are the command's flags, as in `solved="0.1..0.9"`. A list repeats its flag.
    `command` is how to run Branchmark: by default BRANCHMARK_COMMAND, or else `branchmark`.
    """

    def __init__(
        self, suite: str | os.PathLike[str], *, command: str | Sequence[str] | None = None, **options: object
    ) -> None:
        self.token = secrets.token_urlsafe(24)
        flags = ["--json", "--until-stdin-ends", *_flags({"port": 0, **options})]
        self._process = _spawn([*_words(command), "serve", *flags, "--", os.fspath(suite)], self.token)
        _started.add(self)
        self._last_lines: deque[str] = deque(maxlen=LINES_IN_ERROR)
        self._relay = threading.Thread(target=self._relay_log, daemon=True)
        self._relay.start()
        try:
            self.url = self._read_url()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Service":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def running(self) -> bool:
        """In a forked process it is False, since the service is the parent's."""
        return self in _started and self._process.poll() is None

    def client(self, *, timeout: float | None = 3600, patience: float = 600) -> Client:
        return Client(self.url, self.token, timeout=timeout, patience=patience)

    def async_client(self, *, timeout: float | None = 3600, patience: float = 600) -> AsyncClient:
        return AsyncClient(self.url, self.token, timeout=timeout, patience=patience)

    def close(self) -> None:
        """Returns once the service has ended its episodes and removed their files."""
        if self not in _started:
            return
        _started.discard(self)
        self._process.stdin.close()
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._process.stdout.close()
        self._relay.join(STOP_SECONDS)

    def _read_url(self) -> str:
        for line in self._process.stdout:
            # A wrapper such as npm may print lines of its own first.
            with suppress(ValueError, KeyError, TypeError):
                return str(json.loads(line)["url"])
        self.close()
        log = "".join(self._last_lines).rstrip()
        message = f"`branchmark serve` exited with {self._process.returncode} before it listened:\n{log}"
        raise InfrastructureError("not-started", message)

    def _relay_log(self) -> None:
        """The log has the cause of each infrastructure error. Through `sys.stderr`, a notebook shows it too."""
        with self._process.stderr as log:
            for raw in log:
                line = raw.decode(errors="replace")
                self._last_lines.append(line)
                # If this thread died, the pipe would fill up and block the service.
                with suppress(Exception):
                    sys.stderr.write(line)


def _words(command: str | Sequence[str] | None) -> Sequence[str]:
    command = command or os.environ.get("BRANCHMARK_COMMAND") or "branchmark"
    return shlex.split(command) if isinstance(command, str) else command


def _flags(options: Mapping[str, object]) -> Iterator[str]:
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is True:
                yield flag
            elif value is not None and value is not False:
                yield f"{flag}={value}"


def _spawn(argv: list[str], token: str) -> subprocess.Popen[bytes]:
    """However this process ends, the kernel closes the service's standard input, and that stops it.

    It gets a session of its own, so that Ctrl-C in a script or a notebook does not take it away.
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    variables = {**os.environ, "BRANCHMARK_TOKEN": token}
    try:
        return subprocess.Popen(argv, env=variables, bufsize=0, start_new_session=True, **pipes)
    except OSError as error:
        message = (
            f"Cannot run {argv[0]}: {error.strerror}. Put `branchmark` on the PATH, or say how to run it, "
            'as in BRANCHMARK_COMMAND="node CLONE/dist/cli/main.js".'
        )
        raise InfrastructureError("not-started", message) from error


_started: set[Service] = set()


def _close_all() -> None:
    for service in list(_started):
        service.close()


def _disown_all() -> None:
    """A forked worker that kept its copy of the pipe would keep the service alive."""
    for service in _started:
        service._process.stdin.close()
    _started.clear()


atexit.register(_close_all)
if hasattr(os, "register_at_fork"):  # Windows has none, and can still be the client of a service elsewhere.
    os.register_at_fork(after_in_child=_disown_all)
