"""Runs the real GRPOTrainer on each case of the argument. Its sampling is a mock, which says each rollout's turns."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import torch
from branchmark_client import Client
from branchmark_client.trl import grpo_arguments
from grpo_common import RecordingTrainer, config
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM
from transformers.utils import get_json_schema
from trl.chat_template_utils import qwen2_5_chat_template

given = json.loads(sys.argv[1])
tokenizer = AutoTokenizer.from_pretrained(given["tokenizer"])
# The small model's own template has no place for tools.
tokenizer.chat_template = qwen2_5_chat_template


def text_of(turn: dict[str, Any] | list[dict[str, Any]]) -> str:
    """A list is several tool calls in one reply."""
    if isinstance(turn, list):
        return "\n".join(map(text_of, turn))
    if "text" in turn:
        return turn["text"]
    return f"<tool_call>\n{json.dumps({'name': turn['tool'], 'arguments': turn['input']})}\n</tool_call>"


class MockSampling(RecordingTrainer):
    case: dict[str, Any]

    def compute_loss(self, model: torch.nn.Module, *_: object, **__: object) -> torch.Tensor:
        """These cases end at the advantages. A real loss over whole briefs would take minutes."""
        return 0 * model.model.norm.weight.sum()

    def _generate(self, prompts: list) -> tuple:
        self.turns_left = [list(turns) for turns in self.case["rollouts"]]
        if self.case.get("fault"):
            Path(os.environ["FAULT_FILE"]).touch()
        time.sleep(self.case.get("delay", 0))
        return super()._generate(prompts)

    def _generate_single_turn(self, prompt_ids: list, images: object, num_generations: int) -> tuple:
        going_on = [turns for turns in self.turns_left if turns]
        texts = [text_of(turns.pop(0)) + tokenizer.eos_token for turns in going_on]
        assert len(texts) == len(prompt_ids)
        return tokenizer(texts)["input_ids"], None, None


def bonus(completions: list, **_: object) -> list[float]:
    return [0.25] * len(completions)


async def async_bonus(completions: list, **_: object) -> list[float]:
    return [0.5] * len(completions)


def train(case: dict[str, Any]) -> dict[str, Any]:
    others = [bonus, async_bonus] if case.get("otherRewards") else []
    arguments = grpo_arguments(Client(), other_rewards=others, **case["options"])
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=16_384, **sizes))
    args = config(len(case["rollouts"]), max_steps=case.get("steps", 1), max_completion_length=2000)
    trainer = MockSampling(model, args=args, processing_class=tokenizer, **arguments)
    trainer.case = case
    trainer.train()
    tools = [get_json_schema(tool)["function"] for tool in trainer.tools]
    return {**trainer.batches[-1], "tools": tools, "dropped": trainer.state.log_history[0]["branchmark/dropped"]}


def outcome_of(case: dict[str, Any]) -> dict[str, Any]:
    try:
        return train(case)
    except Exception as error:
        if not case.get("raises"):
            raise
        return {"error": str(error)}


print(json.dumps({name: outcome_of(case) for name, case in given["cases"].items()}))
