import asyncio
import inspect
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, Union

from ..client import Episode
from ..errors import BranchmarkError, InfrastructureError
from ..records import Grade, Tool
from ..rollouts import Rollout, is_infrastructure
from ..threads import in_thread

TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict, "null": type(None)}


@dataclass
class OpenEpisodes:
    """TRL starts all of a batch's episodes before it ends any, so waiting for a free place would never end."""

    limit: int
    holders: set["Environment"] = field(default_factory=set)

    def add(self, holder: "Environment") -> None:
        if len(self.holders) >= self.limit:
            # A service that others share would otherwise stay full until these expire.
            for other in list(self.holders):
                other._close()
            raise ValueError(
                f"A batch has more than {self.limit} rollouts, which is the service's limit on open episodes. "
                "Raise it with `Service(suite, episodes=N)` or `branchmark serve --episodes N`."
            )
        self.holders.add(holder)


class Environment:
    """One rollout at a time. TRL offers each public method but `reset` to the model, so all others are private."""

    def __init__(self, start: Callable[[str], Episode], open_episodes: OpenEpisodes) -> None:
        self._start = start
        self._open_episodes = open_episodes
        self._rollout: Rollout | None = None
        self._failure: Exception = ValueError("The environment has no episode. Call `reset` first.")
        # The time outside this rollout's own tool calls goes to sampling, and to the rest of the batch.
        self._seconds_waited = 0.0
        self._waiting_since = 0.0
        # TRL runs a reply's tool calls concurrently, and a later one can depend on an earlier one.
        self._in_order = asyncio.Lock()

    def reset(self, task: str, **_: object) -> str:
        self._close()
        self._open_episodes.add(self)
        try:
            self._rollout = Rollout(self._start(task))
        except BranchmarkError as error:
            if not is_infrastructure(error):
                raise
            # An exception here would end the training.
            self._failure = error
            return "The task could not be started."
        self._seconds_waited = 0.0
        self._waiting_since = time.monotonic()
        return self._rollout.episode.brief

    async def _call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        rollout = self._current()
        async with self._in_order:
            self._seconds_waited += time.monotonic() - self._waiting_since
            result = await in_thread(partial(rollout.call, tool, arguments))
            self._waiting_since = time.monotonic()
        episode = rollout.episode
        if episode.stop == "time-limit" and self._seconds_waited > episode.budget.seconds / 2:
            message = "The episode's time ran out while it waited for its batch. Raise `seconds`."
            rollout.failure = InfrastructureError("slow-batch", message)
        return result.output

    def _grade(self) -> Grade:
        try:
            return self._current().grade("")
        finally:
            self._close()

    def _current(self) -> Rollout:
        if not self._rollout:
            raise self._failure
        return self._rollout

    def _close(self) -> None:
        if self._rollout:
            self._rollout.close()
        self._rollout = None
        self._open_episodes.holders.discard(self)


def environment_class(tools: Sequence[Tool]) -> type[Environment]:
    return type("BranchmarkEnvironment", (Environment,), {tool.name: _method_for(tool) for tool in tools})


def _method_for(tool: Tool) -> Callable[..., Any]:
    """TRL reads a tool's schema from its method's signature and docstring. The service checks the arguments."""

    async def method(self: Environment, /, **arguments: object) -> str:
        return await self._call(tool.name, arguments)

    properties = tool.input_schema.get("properties", {})
    required = tool.input_schema.get("required", [])
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)]
    hints = {name: _hint_for(schema) for name, schema in properties.items()}
    for name, hint in hints.items():
        default = inspect.Parameter.empty if name in required else None
        parameters.append(_Parameter(name, default, hint))
    described = [f"    {name}: {schema.get('description', name)}" for name, schema in properties.items()]

    method.__name__ = tool.name
    method.__doc__ = "\n".join([tool.description, "", "Args:", *described]) if described else tool.description
    method.__annotations__ = hints
    method.__signature__ = inspect.Signature(parameters)
    return method


class _Parameter(inspect.Parameter):
    """A parameter whose name can be a Python keyword, such as `from`."""

    def __init__(self, name: str, default: object, hint: object) -> None:
        super().__init__("unnamed", inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
        self._own_name = name

    @property
    def name(self) -> str:
        return self._own_name


def _hint_for(schema: Mapping[str, Any]) -> object:
    if "anyOf" in schema:
        return Union[tuple(map(_hint_for, schema["anyOf"]))]
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    if isinstance(schema["type"], list):
        return Union[tuple(_hint_for({**schema, "type": each}) for each in schema["type"])]
    if schema["type"] == "array":
        return list[_hint_for(schema["items"])]
    return TYPES[schema["type"]]
