"""What the adapters for trainers share."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from .client import Client, Episode
from .errors import BranchmarkError, RequestError
from .records import Grade, Task, ToolResult, Usage
from .service import Service

_services: dict[str, Service] = {}
_starting = threading.Lock()


def client_for(suite: str | None) -> Client:
    """A client of this process's own service for `suite`, or without one, of the service at BRANCHMARK_URL."""
    if suite is None:
        if not os.environ.get("BRANCHMARK_TOKEN"):
            raise ValueError("Name a `suite`, or set BRANCHMARK_URL and BRANCHMARK_TOKEN as `branchmark serve` prints.")
        return _client_at(os.environ.get("BRANCHMARK_URL"), os.environ["BRANCHMARK_TOKEN"])
    with _starting:
        if suite not in _services or not _services[suite].running:
            _services[suite] = Service(suite)
        return _client_at(_services[suite].url, _services[suite].token)


@cache
def _client_at(url: str | None, token: str) -> Client:
    """Rollouts share a client, and so its connections."""
    return Client(url, token)


def choose_tasks(client: Client, kind: str | None, target: str | None, mode: str | None) -> list[Task]:
    """Fails at once where no rollout could work."""
    tasks = client.tasks(kind=kind, target=target)
    if not tasks:
        served = sorted({f"{task.kind} tasks of {task.target}" for task in client.tasks()})
        raise ValueError(f"No task has kind={kind!r} and target={target!r}. There are {', '.join(served)}.")
    for task in tasks:
        if mode is not None and mode not in task.modes:
            modes = ", ".join(task.modes)
            raise ValueError(f"{task.kind} tasks have no mode {mode!r}. Choose from {modes}, or another `kind`.")
    return tasks


def is_infrastructure(error: Exception) -> bool:
    """False for a mistake in the caller's own code or settings, which would spoil every rollout."""
    if isinstance(error, RequestError):
        return error.code in ("episode-closed", "unknown-episode")
    return isinstance(error, BranchmarkError)


class Rollout:
    """An episode that gives no grade once any of its requests has failed.

    Trainers catch a tool's exception, show it to the model and go on. The attempt is then no longer fair.
    """

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.failure: Exception | None = None

    @staticmethod
    def start(suite: str | None, task: str, settings: Mapping[str, Any]) -> "Rollout":
        return Rollout(client_for(suite).start(task, **settings))

    def call(self, tool: str, arguments: Mapping[str, Any] | str) -> ToolResult:
        with self._keeping_failure():
            return self.episode.call(tool, arguments)

    def end_turn(self, stopping: bool, tokens: int | None) -> str | None:
        # A trainer knows no prices. A suite's limit in dollars demands one, and so is never reached.
        dollars = None if self.episode.budget.dollars is None else 0
        usage = None if tokens is None else Usage(tokens, dollars)
        with self._keeping_failure():
            return self.episode.end_turn(stopping=stopping, usage=usage)

    def grade(self, reply: str) -> Grade:
        with self._keeping_failure():
            return self.episode.submit(None if self.episode.tools else reply)

    def close(self) -> None:
        # An episode that cannot be closed expires.
        with suppress(BranchmarkError):
            self.episode.close()

    @contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        if self.failure:
            raise self.failure
        try:
            yield
        except BranchmarkError as error:
            self.failure = error
            raise
