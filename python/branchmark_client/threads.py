"""Runs the blocking client from asyncio. Cancelling a call closes its connection, so the service ends its work."""

import asyncio
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


class Cancellation:
    """Lets one thread interrupt the requests of another."""

    def __init__(self) -> None:
        self._cancelled = threading.Event()
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None

    def cancel(self) -> None:
        with self._lock, suppress(OSError):
            self._cancelled.set()
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def sleep(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise CancelledError

    @contextmanager
    def watching(self, connected: socket.socket) -> Iterator[None]:
        with self._lock:
            if self._cancelled.is_set():
                raise CancelledError
            self._socket = connected
        try:
            yield
        except Exception:
            # The error comes from our own shutdown of the socket, and says nothing of the service.
            if self._cancelled.is_set():
                raise CancelledError from None
            raise
        finally:
            # Another call may use this connection next.
            with self._lock:
                self._socket = None


_current: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)


def cancellation() -> Cancellation:
    """This thread's. Outside `in_thread`, it is one that nobody cancels."""
    return _current.get() or Cancellation()


async def in_thread(work: Callable[[], T], discard: Callable[[T], object] = lambda _: None) -> T:
    """`discard` gets a result that came too late for a cancelled caller.

    Each call has its own thread. asyncio's pool has 32 at most, so slow tool calls would hold up all other episodes.
    """
    own = Cancellation()
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        _current.set(own)
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    def discard_result() -> None:
        with suppress(Exception):
            discard(future.result())

    threading.Thread(target=run, daemon=True).start()
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        own.cancel()
        threading.Thread(target=discard_result, daemon=True).start()
        raise
