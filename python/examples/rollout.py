"""Plays groups of episodes with a model behind an OpenAI-compatible endpoint, and prints each with its advantage.

    python rollout.py --base-url http://localhost:8000/v1 --model NAME > rollouts.jsonl

BRANCHMARK_URL and BRANCHMARK_TOKEN name the service. MODEL_API_KEY is sent to the model, if it is set.
"""

import argparse
import json
import os
import random
import statistics
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from branchmark_client import Client, InfrastructureError, Task, Tool, Usage

Message = dict[str, Any]


def ask_model(options: argparse.Namespace, messages: list[Message], tools: list[Tool]) -> tuple[Message, Usage | None]:
    """Put your trainer's own sampling here."""
    body: Message = {"model": options.model, "messages": messages}
    if tools:
        body["tools"] = [tool.for_openai() for tool in tools]
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("MODEL_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    url = f"{options.base_url.rstrip('/')}/chat/completions"
    with urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers), timeout=600) as reply:
        answer = json.load(reply)
    usage = answer.get("usage")
    return answer["choices"][0]["message"], Usage(usage["total_tokens"]) if usage else None


def roll_out(client: Client, task: Task, options: argparse.Namespace) -> Message:
    with client.start(task, mode=options.mode, turns=options.turns) as episode:
        messages: list[Message] = [{"role": "user", "content": episode.brief}]
        reply: Message = {}
        while not episode.stop:
            reply, usage = ask_model(options, messages, episode.tools)
            messages.append(reply)
            calls = reply.get("tool_calls") or []
            for call in calls:
                result = episode.call(call["function"]["name"], call["function"]["arguments"])
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result.output})
            if reminder := episode.end_turn(stopping=not calls, usage=usage):
                messages.append({"role": "user", "content": reminder})
        grade = episode.submit(reply.get("content") or "")
        return {"task": task.id, "reward": grade.normalized, "stop": episode.stop, "messages": messages}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--kind", help="only tasks of this kind")
    parser.add_argument("--mode")
    parser.add_argument("--tasks", type=int, default=4)
    parser.add_argument("--group", type=int, default=4, help="rollouts of each task")
    parser.add_argument("--turns", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with Client() as client, ThreadPoolExecutor(options.group) as pool:
        tasks = client.tasks(kind=options.kind)
        for task in random.Random(options.seed).sample(tasks, min(options.tasks, len(tasks))):
            group = []
            for future in [pool.submit(roll_out, client, task, options) for _ in range(options.group)]:
                try:
                    group.append(future.result())
                except InfrastructureError as error:
                    # A reward of 0 would teach the model something that is not true.
                    print(f"Dropped a rollout of {task.id}: {error}", file=sys.stderr)
            for rollout in group:
                advantage = rollout["reward"] - statistics.mean(other["reward"] for other in group)
                print(json.dumps({**rollout, "advantage": advantage}), flush=True)


if __name__ == "__main__":
    main()
