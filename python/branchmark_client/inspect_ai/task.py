import os
from dataclasses import asdict
from functools import partial
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef, ToolError, ToolParams

from ..records import Tool
from ..rollouts import Rollout, choose_tasks, client_for
from ..threads import in_thread

# A sample with an error has no score. Once this share of them has one, the whole evaluation fails.
MAX_ERRORS = 0.5

# By the uuid of each running sample. Inspect's own store takes only what can go into its log.
_rollouts: dict[str, Rollout] = {}


@task
def branchmark(
    suite: str | os.PathLike[str] | None = None,
    kind: str | None = None,
    target: str | None = None,
    mode: str | None = None,
    seconds: float | None = None,
    turns: int | None = None,
    queries: int | None = None,
    tokens: int | None = None,
) -> Task:
    """Starts a service for `suite`, or without one uses that of BRANCHMARK_URL and BRANCHMARK_TOKEN."""
    suite = suite and os.fspath(suite)
    tasks = choose_tasks(client_for(suite), kind, target, mode)
    settings = {"mode": mode, "seconds": seconds, "turns": turns, "queries": queries, "tokens": tokens}
    return Task(
        # The brief takes the input's place once the episode has started.
        dataset=[Sample(id=each.id, input=each.id, metadata=asdict(each)) for each in tasks],
        setup=start_episode(suite, settings),
        solver=play_episode(),
        scorer=branchmark_grade(),
        cleanup=_close_episode,
        fail_on_error=MAX_ERRORS,
    )


@solver
def start_episode(suite: str | None, settings: dict[str, Any]) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        start = partial(Rollout.start, suite, str(state.sample_id), settings)
        rollout = await in_thread(start, discard=Rollout.close)
        _rollouts[state.uuid] = rollout
        state.user_prompt.text = rollout.episode.brief
        state.tools = [_tool_for(rollout, tool).as_tool() for tool in rollout.episode.tools]
        return state

    return solve


@solver
def play_episode() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        rollout = _rollouts[state.uuid]
        is_first = True
        while not rollout.episode.stop and not state.completed:
            state = await generate(state, tool_calls="single")
            output = state.output
            if output.stop_reason == "model_length":
                if is_first:
                    raise RuntimeError("The brief does not fit in the model's context.")
                break
            if not rollout.episode.tools:
                break
            is_first = False
            tokens = output.usage.total_tokens if output.usage else None
            if reminder := await in_thread(partial(rollout.end_turn, not output.message.tool_calls, tokens)):
                state.messages.append(ChatMessageUser(content=reminder))
        return state

    return solve


@scorer(metrics={"normalized": [mean(), stderr()], "passed": [mean(), stderr()]})
def branchmark_grade() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        rollout = _rollouts.get(state.uuid)
        if not rollout:
            raise RuntimeError("This sample has no open episode. It failed to start, or is being scored from a log.")
        grade = await in_thread(partial(rollout.grade, state.output.completion))
        value = {"normalized": grade.normalized, "passed": int(grade.passed)}
        return Score(value=value, explanation=grade.outcome, metadata={**asdict(grade), "stop": rollout.episode.stop})

    return score


async def _close_episode(state: TaskState) -> None:
    if rollout := _rollouts.pop(state.uuid, None):
        await in_thread(rollout.close)


def _tool_for(rollout: Rollout, tool: Tool) -> ToolDef:
    # Inspect passes the arguments on as they are only to `**kwargs: Any`.
    async def execute(**kwargs: Any) -> str:  # noqa: ANN401
        result = await in_thread(partial(rollout.call, tool.name, kwargs))
        if result.is_error:
            raise ToolError(result.output)
        return result.output

    # Inspect demands a description of each parameter.
    properties = {name: {"description": name, **own} for name, own in tool.input_schema.get("properties", {}).items()}
    parameters = ToolParams(properties=properties, required=tool.input_schema.get("required", []))
    # The service has already cut long output, and said so.
    return ToolDef(execute, tool.name, tool.description, parameters, max_output=0)
