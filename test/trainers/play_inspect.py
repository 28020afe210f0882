"""Has Inspect play each case of the argument against a mock model, and prints its samples."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from branchmark_client.inspect_ai import branchmark
from inspect_ai import eval as evaluate
from inspect_ai.log import EvalSample

LIMITS = {"turn": {"message_limit": 3}, "scoreOnError": {"score_on_error": True}}


def summary(sample: EvalSample) -> dict[str, Any]:
    if sample.error:
        return {"error": sample.error.message, "rewards": [score.value for score in sample.scores.values()]}
    [score] = sample.scores.values()
    return {**score.value, "grade": score.metadata}


def play(case: dict[str, Any]) -> dict[str, Any]:
    if case.get("fault"):
        Path(os.environ["FAULT_FILE"]).touch()
    # Inspect's OpenAI provider needs a later `openai` than verifiers allows in the same environment.
    model = {"model": "anthropic/mock", "model_base_url": case["url"], "max_tokens": 1000}
    options = {"epochs": case.get("rollouts", 1), "max_samples": 1, **LIMITS.get(case.get("limit"), {})}
    [log] = evaluate(branchmark(**case["options"]), display="none", **model, **options)
    assert log.status == "success", log.error
    means = {score.name: score.metrics["mean"].value for score in log.results.scores}
    return {"rollouts": [summary(sample) for sample in log.samples], "means": means}


print(json.dumps({name: play(case) for name, case in json.loads(sys.argv[1]).items()}))
