"""Plays the episodes that the first argument describes, and prints what the client made of them."""

import json
import sys
from dataclasses import asdict, astuple

from branchmark_client import Client, Overloaded, RequestError, Usage


def code_of_start(client: Client, task: str) -> str:
    try:
        client.start(task).close()
    except (RequestError, Overloaded) as error:
        return f"{type(error).__name__} {error.code}"
    return "started"


plays = json.loads(sys.argv[1])
seen = {}
with Client() as client:
    for task in client.tasks():
        play = plays[task.kind]
        with client.start(task, tokens=1000, curve=True) as episode:
            results = [episode.call(tool, arguments, usage=Usage(100, 0.5)) for tool, arguments in play["calls"]]
            mistakes = [episode.call("nothing"), episode.call(episode.tools[0].name, "{broken", usage=Usage(10))]
            reminder = episode.end_turn(stopping=True)
            busy = code_of_start(Client(patience=0), task.id)
            grade = episode.submit()
        content = play["file"].encode()
        files = {play["path"]: content} if "path" in play else content
        batch = client.grade_batch([(task, files), ("none", b"")])
        seen[task.kind] = {
            "brief": episode.brief,
            "errors": [result.is_error for result in results + mistakes],
            "curve": [[*astuple(step.spent), step.score.reward] for step in episode.curve],
            "tokens": [episode.spent.tokens, episode.budget.tokens],
            "reminded": reminder is not None,
            "grades": [asdict(grade), asdict(batch[0])],
            "refusals": [busy, code_of_start(client, "none"), batch[1].code],
        }
print(json.dumps(seen))
