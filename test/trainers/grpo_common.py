import math
import tempfile
from typing import Any

import torch
from trl import GRPOConfig, GRPOTrainer

torch.set_num_threads(1)


def config(group: int, **options: object) -> GRPOConfig:
    """One group a step, on the CPU."""
    quiet = {"report_to": "none", "save_strategy": "no", "disable_tqdm": True, "logging_steps": 1}
    plain = {"use_cpu": True, "bf16": False, "gradient_checkpointing": False, "pad_to_multiple_of": None}
    sizes = {"num_generations": group, "per_device_train_batch_size": group}
    return GRPOConfig(tempfile.mkdtemp(dir="."), seed=0, **quiet, **plain, **sizes, **options)


class RecordingTrainer(GRPOTrainer):
    """Keeps the rewards of each batch, and the advantages that TRL trains on."""

    def __init__(self, *args: object, **options: object) -> None:
        super().__init__(*args, **options)
        self.batches: list[dict[str, Any]] = []

    def _calculate_rewards(self, inputs: list, prompts: list, completions: list, ids: list) -> torch.Tensor:
        rewards = super()._calculate_rewards(inputs, prompts, completions, ids)
        ours = [None if math.isnan(reward) else reward for reward in rewards[:, 0].tolist()]
        self.batches.append({"prompt": prompts[0][-1]["content"], "completions": completions, "rewards": ours})
        return rewards

    def _generate_and_score_completions(self, inputs: list) -> dict[str, Any]:
        batch = super()._generate_and_score_completions(inputs)
        self.batches[-1]["advantages"] = batch["advantages"].tolist()
        return batch
