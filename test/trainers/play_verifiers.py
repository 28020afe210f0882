"""Has verifiers play each case of the argument against a mock model, and prints its episodes."""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from verifiers.v1.cli.eval.runner import run_eval
from verifiers.v1.configs.cli.eval import EvalConfig
from verifiers.v1.episode import Episode

LIMITS = {"turn": {"max_turns": 1}, "grading": {"timeout": {"finalize": 1e-9}}}


def summary(episode: Episode) -> dict[str, Any]:
    [trace] = episode.traces
    if not episode.ok:
        return {"error": trace.last_error.message, "rewards": [each for each in trace.rewards.values() if each]}
    return {"normalized": trace.reward, "passed": trace.metrics["passed"], "grade": trace.info["grade"]}


def play(case: dict[str, Any]) -> dict[str, Any]:
    env = {"taskset": {"id": "branchmark-verifiers", **case["options"]}, "agent": LIMITS.get(case.get("limit"), {})}
    client = {"type": "eval", "base_url": f"{case['url']}/v1", "api_key_var": "OPENAI_API_KEY"}
    sizes = {"num_rollouts": case.get("rollouts", 1), "max_concurrent": 1}
    config = EvalConfig(env=env, model="mock", client=client, push=False, rich=None, **sizes)
    if case.get("fault"):
        Path(os.environ["FAULT_FILE"]).touch()
    return {"rollouts": [summary(episode) for episode in asyncio.run(run_eval(config))]}


print(json.dumps({name: play(case) for name, case in json.loads(sys.argv[1]).items()}))
