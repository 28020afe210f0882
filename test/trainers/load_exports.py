"""Loads Branchmark's exports as a user would, and prints what came of them as JSON."""

import json
import sys
from importlib.metadata import distribution
from pathlib import Path

from datasets import load_dataset

# The types come from this many bytes at the start of a file. The default is 10 MB, which a test's file cannot fill.
FIRST_BYTES = 40_000


def sft(path: str, model: str) -> dict:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(model)
    # The small model's own template has no place for tools. TRL ships Qwen3's, which has.
    with_tools = Path(distribution("trl").locate_file("trl/chat_templates/qwen3.jinja")).read_text()

    def render(row: dict, template: str | None = None) -> str:
        return tokenizer.apply_chat_template(row["messages"], row["tools"], chat_template=template, tokenize=False)

    def count_prompts(row: dict) -> list[int]:
        """How many tokens stand before each reply."""
        messages = row["messages"]
        prompts = [messages[:index] for index, message in enumerate(messages) if message["role"] == "assistant"]
        encoded = [tokenizer.apply_chat_template(one, row["tools"], add_generation_prompt=True) for one in prompts]
        return [len(one["input_ids"]) for one in encoded]

    rows = list(load_dataset("json", data_files=path, split="train", chunksize=FIRST_BYTES))
    rendered = [{"own": render(row), "with_tools": render(row, with_tools)} for row in rows]
    return {"rows": rows, "rendered": rendered, "prompt_tokens": [count_prompts(row) for row in rows]}


def dataset(*folders: str) -> list[dict]:
    return [{name: list(split) for name, split in load_dataset(folder).items()} for folder in folders]


if __name__ == "__main__":
    load = {"sft": sft, "dataset": dataset}[sys.argv[1]]
    json.dump(load(*sys.argv[2:]), sys.stdout)
