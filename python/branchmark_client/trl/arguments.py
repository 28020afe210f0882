import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from datasets import Dataset

from ..client import Client, Episode
from ..records import Task
from ..rollouts import choose_tasks
from .environment import Environment, OpenEpisodes, environment_class
from .reward import Reward, RewardFunction


def grpo_arguments(
    client: Client,
    *,
    kind: str | None = None,
    target: str | None = None,
    mode: str | None = None,
    seconds: float | None = None,
    turns: int | None = None,
    queries: int | None = None,
    other_rewards: Sequence[RewardFunction] = (),
) -> dict[str, Any]:
    """Returns `train_dataset`, `reward_funcs` and, in a mode with tools, `environment_factory`.

    Give your own reward functions as `other_rewards`. TRL drops a rollout only if all functions return None for it,
    and otherwise counts our None as 0.
    """
    start = partial(client.start, mode=mode, seconds=seconds, turns=turns, queries=queries)
    limits = client.status()["limits"]
    concurrent = min(limits["jobs"], limits["episodes"])
    reward = Reward(start, concurrent)
    reward_funcs = [reward, *map(reward.dropping_too, other_rewards)]
    with ThreadPoolExecutor(concurrent) as pool:
        previews = list(pool.map(partial(_preview, start), choose_tasks(client, kind, target, mode)))

    if not any(episode.tools for episode in previews):
        rows = [{"prompt": _user(episode.brief), "task": episode.task} for episode in previews]
        return {"train_dataset": Dataset.from_list(rows), "reward_funcs": reward_funcs}

    # TRL fixes an environment's tools, and a tool's description can name a file of its task.
    names: dict[str, str] = {}
    factories: dict[str, Callable[[], Environment]] = {}
    open_episodes = OpenEpisodes(limits["episodes"])
    rows = []
    for episode in previews:
        tools = json.dumps([tool.for_openai() for tool in episode.tools])
        name = names.setdefault(tools, f"{episode.kind}-{len(names)}")
        if name not in factories:
            factories[name] = partial(environment_class(episode.tools), start, open_episodes)
        # TRL appends what `reset` returns, which is the brief.
        rows.append({"prompt": _user(""), "task": episode.task, "environment": name})
    return {"train_dataset": Dataset.from_list(rows), "reward_funcs": reward_funcs, "environment_factory": factories}


def _user(text: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": text}]


def _preview(start: Callable[[str], Episode], task: Task) -> Episode:
    """Starts and closes an episode, to learn its brief and its tools.

    A failure here is raised. Leaving the task out would give the processes of one training run different datasets.
    """
    with start(task.id) as episode:
        return episode
