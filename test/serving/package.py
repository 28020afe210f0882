"""Uses the package as a training script would. The arguments are a scenario's name and a suite."""

import asyncio
import importlib
import json
import os
import pickle
import signal
import sys
from collections.abc import Callable
from dataclasses import asdict

from branchmark_client import AsyncClient, Service

scenario, suite = sys.argv[1:]
LONG_COMMAND = {"command": "sleep 500", "timeoutSeconds": 500}


def error_of(work: Callable[..., object], *args: object, **options: object) -> str | None:
    try:
        work(*args, **options)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


async def until_running(client: AsyncClient, count: int) -> None:
    while (await client.status())["running"] != count:
        await asyncio.sleep(0.02)


async def use_async(service: Service) -> dict[str, object]:
    async with service.async_client() as client:
        [task] = await client.tasks(kind="reach")
        async with await client.start(task, turns=2) as episode:
            slow = asyncio.create_task(episode.call("shell", LONG_COMMAND))
            await until_running(client, 1)
            meanwhile = await asyncio.gather(client.grade(task, "RFLtak"), client.grade(task, b"RFLtab"))
            slow.cancel()
            await until_running(client, 0)
            await episode.call("shell", {"command": "printf RFLtak > final_seed"})
            await episode.end_turn(stopping=True)
            grade = await episode.submit()
        [refused] = await client.grade_batch([("none", b"")])

        async with await client.start(task):
            # The service takes one episode at a time, so this one waits to try again until it is cancelled.
            waiting = asyncio.create_task(client.start(task))
            await asyncio.sleep(0.1)
            waiting.cancel()
        return {
            "grades": [asdict(each) for each in (*meanwhile, grade)],
            "stop": episode.stop,
            "refused": refused.code,
            "open": (await client.status())["episodes"],
        }


def use() -> None:
    with Service(suite, episodes=1, where=["kind=reach", "target=records"]) as service:
        if os.fork() == 0:
            # A worker can use the service, and its exit leaves the service running.
            pickle.loads(pickle.dumps(service.client())).tasks()
            sys.exit()
        worker = os.wait()[1]
        seen = asyncio.run(use_async(service))
    print(json.dumps({**seen, "worker": worker, "afterwards": error_of(service.client().tasks)}))


def wait_for_kill() -> None:
    """Has an open episode and a forked worker, whose id it prints."""
    client = Service(suite).client()
    client.start(client.tasks()[0]).call("shell", {"command": "true"})
    worker = os.fork()
    if worker != 0:
        print(worker, flush=True)
    signal.pause()


def fail() -> None:
    adapters = ["branchmark_client.trl", "branchmark_verifiers", "branchmark_client.inspect_ai"]
    seen = {
        "suite": error_of(Service, suite + "-none"),
        "command": error_of(Service, suite, command="no-branchmark"),
        "extras": [error_of(importlib.import_module, name) for name in adapters],
    }
    print(json.dumps(seen))


{"use": use, "die": wait_for_kill, "fail": fail}[scenario]()
