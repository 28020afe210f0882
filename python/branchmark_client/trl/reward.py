import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeAlias

from trl.trainer.utils import get_callable_name, is_async_callable

from ..client import Episode
from ..errors import BranchmarkError
from ..records import Grade
from ..rollouts import is_infrastructure
from .environment import Environment

Rewards: TypeAlias = list[float | None]
RewardFunction: TypeAlias = Callable[..., Any]

# After this many batches in a row without one grade, the service is taken to be down.
MAX_LOST_BATCHES = 3

logger = logging.getLogger("branchmark")


class Reward:
    """Gives each rollout its grade's `normalized`, or None if the infrastructure failed it.

    TRL leaves a None out of its group's mean, and gives it no advantage.
    """

    def __init__(self, start: Callable[[str], Episode], concurrent: int) -> None:
        self.__name__ = "branchmark"
        self._start = start
        self._concurrent = concurrent
        self._latest: Rewards = []
        self._lost_batches = 0

    def __call__(
        self,
        completions: Sequence[str | Sequence[dict[str, Any]]],
        task: Sequence[str],
        log_metric: Callable[[str, float], None],
        environments: Sequence[Environment] | None = None,
        **_: object,
    ) -> Rewards:
        if environments:
            jobs = [environment._grade for environment in environments]
        else:
            jobs = [partial(self._grade_reply, *pair) for pair in zip(task, completions, strict=True)]
        with ThreadPoolExecutor(self._concurrent) as pool:
            results = list(pool.map(_grade_or_failure, task, jobs))

        grades = [result for result in results if isinstance(result, Grade)]
        log_metric("branchmark/dropped", 1 - len(grades) / len(results))
        for grade in grades:
            log_metric("branchmark/passed", float(grade.passed))
        self._lost_batches = 0 if grades else self._lost_batches + 1
        if self._lost_batches >= MAX_LOST_BATCHES:
            message = f"No rollout of the last {MAX_LOST_BATCHES} batches got a grade. The last error: {results[-1]}"
            raise BranchmarkError("no-grades", message)
        self._latest = [result.normalized if isinstance(result, Grade) else None for result in results]
        return list(self._latest)

    def dropping_too(self, other: RewardFunction) -> RewardFunction:
        """`other`, but with None for each rollout that we dropped. TRL calls it after us."""
        # A reward model is callable too, but TRL calls it with tokens.
        if not callable(other) or hasattr(other, "state_dict"):
            raise TypeError(f"`other_rewards` takes functions, not {type(other).__name__}. Call a model from one.")

        def masked(rewards: Rewards) -> Rewards:
            return [None if ours is None else theirs for ours, theirs in zip(self._latest, rewards, strict=True)]

        def wrapped(**batch: object) -> Rewards:
            return masked(other(**batch))

        async def async_wrapped(**batch: object) -> Rewards:
            return masked(await other(**batch))

        chosen = async_wrapped if is_async_callable(other) else wrapped
        chosen.__name__ = get_callable_name(other)
        return chosen

    def _grade_reply(self, task: str, completion: str | Sequence[dict[str, Any]]) -> Grade:
        reply = completion if isinstance(completion, str) else completion[-1].get("content") or ""
        # The episode starts only now, so slow sampling cannot use up its time.
        with self._start(task) as episode:
            if episode.tools:
                raise ValueError("This mode has tools, so the trainer needs the `environment_factory` too.")
            return episode.submit(reply)


def _grade_or_failure(task: str, job: Callable[[], Grade]) -> Grade | BranchmarkError:
    try:
        return job()
    except BranchmarkError as error:
        if not is_infrastructure(error):
            raise
        logger.warning("Dropped a rollout of %s: %s", task, error)
        return error
