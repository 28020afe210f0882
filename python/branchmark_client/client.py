import json
import os
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from typing import Any, TypeAlias
from urllib.parse import urlencode

from .errors import BranchmarkError, RequestError, error_for
from .records import Budget, Grade, Spent, Step, Task, Tool, ToolResult, Usage
from .transport import Transport

Files: TypeAlias = bytes | str | Sequence[bytes | str] | Mapping[str, bytes | str]
"""One input or test, several inputs, or files by their paths in the workspace. A `str` is content, in UTF-8."""

MAX_BATCH = 1000
MAX_BATCH_BYTES = 16 * 2**20


class Client:
    """A connection to `branchmark serve`. Threads can share it, and it survives a fork or pickling.

    `url` and `token` come from BRANCHMARK_URL and BRANCHMARK_TOKEN by default. `timeout` is the longest silence in one
    request, and `patience` is how long to go on trying while the service is overloaded. Both are in seconds.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, timeout: float | None = 3600, patience: float = 600
    ) -> None:
        token = token or os.environ.get("BRANCHMARK_TOKEN")
        if not token:
            raise ValueError("Give a token, or set BRANCHMARK_TOKEN to the one that `branchmark serve` printed.")
        url = url or os.environ.get("BRANCHMARK_URL") or "http://127.0.0.1:7576"
        self._transport = Transport(url, token, timeout, patience)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def status(self) -> dict[str, Any]:
        """The suite's id, the load and the limits."""
        return self._transport.request("GET", "/status")

    def tasks(self, *, kind: str | None = None, target: str | None = None) -> list[Task]:
        tasks: list[Task] = []
        while True:
            query = urlencode(_without_none(kind=kind, target=target, offset=len(tasks)))
            page = self._transport.request("GET", f"/tasks?{query}")
            tasks += map(Task.read, page["tasks"])
            if page["next"] is None:
                return tasks

    def grade(self, task: Task | str, files: Files) -> Grade:
        return Grade.read(self._transport.request("POST", "/grades", _submission(task, files))["grade"])

    def grade_batch(self, submissions: Iterable[tuple[Task | str, Files]]) -> list[Grade | BranchmarkError]:
        """Grades any number, in order. One that gets no grade has its error in its place."""
        results = []
        for batch in _batches(_submission(task, files) for task, files in submissions):
            results += self._transport.request("POST", "/grades/batch", {"submissions": batch})["results"]
        return [_grade_or_error(result) for result in results]

    def start(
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
    ) -> "Episode":
        """Starts one attempt. Use it in a `with` block, which closes it.

        `tokens` and `dollars` limit the `usage` that you report. With `curve`, `submit` also grades each earlier state.
        """
        budget = _without_none(seconds=seconds, turns=turns, queries=queries, tokens=tokens, dollars=dollars)
        request = _without_none(task=_id(task), mode=mode, budget=budget, curve=curve)
        return Episode(self._transport, self._transport.request("POST", "/episodes", request))

    def close(self) -> None:
        self._transport.close()


class Episode:
    """One attempt at a task. In a mode without `tools`, the model's reply to the `brief` is its answer.

    Give each model call's `usage` once: with its first `call`, or else with `end_turn` or `submit`.
    """

    def __init__(self, transport: Transport, data: Mapping[str, Any]) -> None:
        self._transport = transport
        self.id: str = data["id"]
        self.task: str = data["task"]
        self.kind: str = data["kind"]
        self.mode: str = data["mode"]
        self.brief: str = data["brief"]
        self.tools = [Tool(tool["name"], tool["description"], tool["inputSchema"]) for tool in data["tools"]]
        self.budget = Budget(*(data["budget"].get(field.name) for field in fields(Budget)))
        self.spent = Spent.read(data["spent"])
        self.curve: list[Step] | None = None
        """The score against what was spent. `submit` sets it, if the episode was started with `curve`."""
        self.stop: str | None = None
        """Why the agent's work is over, once it is: `finished`, or a limit such as `time-limit` or `token-limit`."""

    def __enter__(self) -> "Episode":
        return self

    def __exit__(self, *_: object) -> None:
        # An episode that cannot be closed expires, and that must not cost the caller its grade or its own error.
        with suppress(BranchmarkError):
            self.close()

    def call(
        self, tool: str, arguments: Mapping[str, Any] | str | None = None, *, usage: Usage | None = None
    ) -> ToolResult:
        """`arguments` can be JSON text, as a model wrote it. A mistake of the model's is a result, not an exception."""
        try:
            given = json.loads(arguments or "{}") if isinstance(arguments, str) else dict(arguments or {})
            json.dumps(given, allow_nan=False)
        except (ValueError, RecursionError) as error:
            self._report_usage(usage)
            return ToolResult(f"Error: the arguments are not JSON: {error}", is_error=True)
        try:
            return ToolResult(self._post("calls", {"tool": tool, "input": given}, usage)["output"])
        except RequestError as error:
            if error.code not in ("invalid-tool-call", "episode-stopped", "malformed-request", "too-large"):
                raise
            if error.code in ("malformed-request", "too-large"):
                self._report_usage(usage)
            else:
                self._update(self._transport.request("GET", f"/episodes/{self.id}"))
            return ToolResult(error.message, is_error=True)

    def end_turn(self, *, stopping: bool = False, usage: Usage | None = None) -> str | None:
        """Counts one model call, after its tool calls. `stopping` says that it made none.

        Returns a message to give the model, if there is one. Go on until `stop` is set.
        """
        reminder: str | None = self._post("turns", {"stopping": stopping}, usage)["reminder"]
        return reminder

    def submit(self, reply: str | None = None, *, usage: Usage | None = None) -> Grade:
        """Grades the workspace, or `reply` in a mode without tools. After an exception it is safe to call again."""
        result = self._post("submit", _without_none(reply=reply), usage)
        if "curve" in result:
            self.curve = [Step.read(step) for step in result["curve"]]
        return Grade.read(result["grade"])

    def close(self) -> None:
        try:
            self._transport.request("DELETE", f"/episodes/{self.id}")
        except RequestError as error:
            if error.code not in ("episode-closed", "unknown-episode"):
                raise

    def _post(self, action: str, body: dict[str, object], usage: Usage | None) -> dict[str, Any]:
        if usage:
            body = {**body, "usage": _without_none(tokens=usage.tokens, dollars=usage.dollars)}
        reply = self._transport.request("POST", f"/episodes/{self.id}/{action}", body)
        self._update(reply)
        return reply

    def _update(self, reply: Mapping[str, Any]) -> None:
        self.stop = reply["stop"]
        self.spent = Spent.read(reply["spent"])

    def _report_usage(self, usage: Usage | None) -> None:
        """A model call is paid for even if its tool call cannot be sent, so its usage goes with a call of no tool."""
        if not usage:
            return
        try:
            self._post("calls", {"tool": ""}, usage)
        except RequestError as error:
            if error.code not in ("invalid-tool-call", "episode-stopped"):
                raise
            self._update(self._transport.request("GET", f"/episodes/{self.id}"))


def _without_none(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _id(task: Task | str) -> str:
    return task if isinstance(task, str) else task.id


def _submission(task: Task | str, files: Files) -> dict[str, Any]:
    def packed(content: bytes | str) -> dict[str, str]:
        return {"text": content} if isinstance(content, str) else {"base64": b64encode(content).decode()}

    if isinstance(files, Mapping):
        return {"task": _id(task), "files": [{"path": path, **packed(content)} for path, content in files.items()]}
    contents = [files] if isinstance(files, (bytes, bytearray, str)) else files
    return {"task": _id(task), "files": [packed(content) for content in contents]}


def _grade_or_error(result: Mapping[str, Any]) -> Grade | BranchmarkError:
    if "grade" in result:
        return Grade.read(result["grade"])
    return error_for(result["error"]["code"], result["error"]["message"])


def _batches(submissions: Iterable[dict[str, Any]]) -> Iterable[list[dict[str, Any]]]:
    batch: list[dict[str, Any]] = []
    total = 0
    for submission in submissions:
        size = len(json.dumps(submission))
        if batch and (len(batch) == MAX_BATCH or total + size > MAX_BATCH_BYTES):
            yield batch
            batch = []
            total = 0
        batch.append(submission)
        total += size
    if batch:
        yield batch
