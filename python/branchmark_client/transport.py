import http.client
import json
import os
import random
import selectors
import time
from collections import deque
from typing import Any
from urllib.parse import urlsplit

from .errors import Unreachable, error_for
from .threads import cancellation

# Well under the time after which the service drops an idle connection.
REUSE_SECONDS = 60


class Transport:
    """JSON over HTTP, with connections that are kept and shared between threads. It ignores proxy settings."""

    def __init__(self, url: str, token: str, timeout: float | None, patience: float) -> None:
        self._url = urlsplit(url)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"The URL must be like http://127.0.0.1:7576, not {url!r}.")
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._timeout = timeout
        self._patience = patience
        self._idle: deque[tuple[http.client.HTTPConnection, float, int]] = deque()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_idle": deque()}

    def request(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        """Only a 429 is tried again, since only then is it certain that nothing was done."""
        sent = None if body is None else json.dumps(body).encode()
        deadline = time.monotonic() + self._patience
        while True:
            response, received = self._exchange(method, path, sent)
            retry_after = response.getheader("Retry-After", "")
            seconds = int(retry_after) if retry_after.isdigit() else 1
            # The random part keeps many waiting clients from coming back at the same moment.
            wait = seconds * (1 + random.SystemRandom().random())
            if response.status != 429 or time.monotonic() + wait > deadline:
                return self._read(response.status, received)
            cancellation().sleep(wait)

    def close(self) -> None:
        while connection := self._take_idle():
            connection.close()

    def _read(self, status: int, received: bytes) -> dict[str, Any]:
        if status == 204:
            return {}
        try:
            reply = dict(json.loads(received))
            if status < 300:
                return reply
            error = error_for(reply["error"]["code"], reply["error"]["message"])
        except (ValueError, KeyError, TypeError):
            error = Unreachable("unreachable", f"{self._url.geturl()} answered {status}, and not as Branchmark does.")
        raise error

    def _exchange(self, method: str, path: str, sent: bytes | None) -> tuple[http.client.HTTPResponse, bytes]:
        opener = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        connection = self._take_idle() or opener(self._url.netloc, timeout=self._timeout)
        try:
            if connection.sock is None:
                connection.connect()
            with cancellation().watching(connection.sock):
                connection.request(method, f"{self._url.path.rstrip('/')}/v1{path}", sent, self._headers)
                response = connection.getresponse()
                received = response.read()
        except BaseException as error:
            # Closing tells the service to end the work, also after Ctrl-C.
            connection.close()
            if isinstance(error, (OSError, http.client.HTTPException)):
                raise Unreachable("unreachable", f"No reply from {self._url.geturl()}: {error!r}") from error
            raise
        self._idle.append((connection, time.monotonic(), os.getpid()))
        return response, received

    def _take_idle(self) -> http.client.HTTPConnection | None:
        while True:
            try:
                connection, since, owner = self._idle.pop()
            except IndexError:
                return None
            # A forked process that shared its parent's connection could read the parent's grade.
            if owner == os.getpid() and time.monotonic() - since < REUSE_SECONDS and _is_open(connection):
                return connection
            connection.close()


def _is_open(connection: http.client.HTTPConnection) -> bool:
    """An idle connection has nothing to read, unless the other end has closed it."""
    if connection.sock is None:
        return False
    with selectors.DefaultSelector() as selector:
        selector.register(connection.sock, selectors.EVENT_READ)
        return not selector.select(0)
