from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from .client import Client, Episode, Files
from .errors import BranchmarkError
from .records import Grade, Spent, Step, Task, ToolResult, Usage
from .threads import in_thread


class AsyncClient:
    """`Client` for asyncio, with the same arguments and calls. Cancelling a call ends its work in the service."""

    def __init__(
        self, url: str | None = None, token: str | None = None, *, timeout: float | None = 3600, patience: float = 600
    ) -> None:
        self._client = Client(url, token, timeout=timeout, patience=patience)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def status(self) -> dict[str, Any]:
        return await in_thread(self._client.status)

    async def tasks(self, *, kind: str | None = None, target: str | None = None) -> list[Task]:
        return await in_thread(partial(self._client.tasks, kind=kind, target=target))

    async def grade(self, task: Task | str, files: Files) -> Grade:
        return await in_thread(partial(self._client.grade, task, files))

    async def grade_batch(self, submissions: Iterable[tuple[Task | str, Files]]) -> list[Grade | BranchmarkError]:
        return await in_thread(partial(self._client.grade_batch, list(submissions)))

    async def start(
        self,
        task: Task | str,
        *,
        mode: str | None = None,
        seconds: float | None = None,
        turns: int | None = None,
        queries: int | None = None,
        tokens: int | None = None,
        dollars: float | None = None,
        curve: bool = False,
    ) -> "AsyncEpisode":
        """Use it as `async with await client.start(task) as episode`, which closes it."""
        budget = {"seconds": seconds, "turns": turns, "queries": queries, "tokens": tokens, "dollars": dollars}
        start = partial(self._client.start, task, mode=mode, curve=curve, **budget)
        return AsyncEpisode(await in_thread(start, discard=Episode.close))

    async def close(self) -> None:
        self._client.close()


class AsyncEpisode:
    """`Episode` for asyncio."""

    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self.id = episode.id
        self.task = episode.task
        self.kind = episode.kind
        self.mode = episode.mode
        self.brief = episode.brief
        self.tools = episode.tools
        self.budget = episode.budget

    @property
    def spent(self) -> Spent:
        return self._episode.spent

    @property
    def curve(self) -> list[Step] | None:
        return self._episode.curve

    @property
    def stop(self) -> str | None:
        return self._episode.stop

    async def __aenter__(self) -> "AsyncEpisode":
        return self

    async def __aexit__(self, *_: object) -> None:
        with suppress(BranchmarkError):
            await self.close()

    async def call(
        self, tool: str, arguments: Mapping[str, Any] | str | None = None, *, usage: Usage | None = None
    ) -> ToolResult:
        return await in_thread(partial(self._episode.call, tool, arguments, usage=usage))

    async def end_turn(self, *, stopping: bool = False, usage: Usage | None = None) -> str | None:
        return await in_thread(partial(self._episode.end_turn, stopping=stopping, usage=usage))

    async def submit(self, reply: str | None = None, *, usage: Usage | None = None) -> Grade:
        return await in_thread(partial(self._episode.submit, reply, usage=usage))

    async def close(self) -> None:
        await in_thread(self._episode.close)
