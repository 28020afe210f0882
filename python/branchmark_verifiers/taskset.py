from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import verifiers.v1 as vf
from branchmark_client.rollouts import Rollout, choose_tasks, client_for
from branchmark_client.threads import in_thread
from pydantic import PrivateAttr


class BranchmarkConfig(vf.TasksetConfig):
    suite: str | None = None
    """A service is started for it. Without one, the service is that of BRANCHMARK_URL and BRANCHMARK_TOKEN."""
    kind: str | None = None
    """Only tasks of this kind."""
    target: str | None = None
    """Only tasks of this target."""
    mode: str | None = None
    """By default, the first of each task's kind."""
    seconds: float | None = None
    """This and the next three are an episode's budget. By default they are the suite's."""
    turns: int | None = None
    queries: int | None = None
    tokens: int | None = None


class BranchmarkData(vf.TaskData):
    """All that a worker in another process needs to start the episode. It is stored, so it has no token."""

    suite: str | None = None
    settings: dict[str, Any]
    kind: str
    target: str


class BranchmarkState(vf.State):
    _rollout: Rollout | None = PrivateAttr(default=None)


class BranchmarkTask(vf.Task[BranchmarkData, BranchmarkState]):
    """verifiers marks a rollout as failed only for an exception. After a timeout it goes on, with a reward of 0."""

    @property
    def key(self) -> str:
        return self.data.id

    async def setup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        harness = trace.agent.config.harness
        if harness.id.replace("-", "_") != __package__:
            raise ValueError(f"The harness {harness.id!r} does not have Branchmark's tools. Leave the harness unset.")
        start = partial(Rollout.start, self.data.suite, self.data.id, self.data.settings)
        trace.state._rollout = await in_thread(start, discard=Rollout.close)

    async def finalize(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        rollout = trace.state._rollout
        if not rollout:
            raise RuntimeError("There is no episode, since its start timed out. Raise the agent's `timeout.setup`.")
        if trace.num_turns == 0:
            raise RuntimeError("The model gave no reply, so there is nothing to grade.")
        grade = await in_thread(partial(rollout.grade, trace.last_reply))
        trace.info["grade"] = {**asdict(grade), "stop": rollout.episode.stop}

    @vf.reward
    async def normalized(self, trace: vf.Trace) -> float:
        if "grade" not in trace.info:
            raise RuntimeError("There is no grade, since grading timed out. Raise the agent's `timeout.finalize`.")
        return trace.info["grade"]["normalized"]

    @vf.metric
    async def passed(self, trace: vf.Trace) -> dict[str, float]:
        return {"passed": float(trace.info["grade"]["passed"])} if "grade" in trace.info else {}


class BranchmarkTaskset(vf.Taskset[BranchmarkTask, BranchmarkConfig]):
    def load(self) -> Iterator[BranchmarkTask]:
        config = self.config
        settings = config.model_dump(include={"mode", "seconds", "turns", "queries", "tokens"}, exclude_none=True)
        for task in choose_tasks(client_for(config.suite), config.kind, config.target, config.mode):
            # verifiers demands a prompt. The harness sends the episode's brief in its place.
            names = {"id": task.id, "name": task.id, "prompt": task.id}
            data = BranchmarkData(**names, suite=config.suite, settings=settings, kind=task.kind, target=task.target)
            yield BranchmarkTask(data, config.task)


class BranchmarkEnvConfig(vf.EnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    """The default runtime is a rented sandbox. Nothing runs in this one, since the service has its own."""


class BranchmarkEnv(vf.Env[BranchmarkEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)
