"""Has Node.js run one test file for each request, in the protocol of `supervisor.py`.

Its argument lists the folders in which tests run, each with its driver: see `runners/launch.ts`.
"""

import contextlib
import json
import os
import re
import select
import shutil
import sys
import time

from family import Family, Json, is_launcher, listen
from node_declarations import declaring_files
from node_driver import LAUNCHER, Driver
from supervisor import REPLIES, SCRATCH_FOLDERS, read_line, write_reply

# A watched function's frame is larger, so it gets about twice the usual stack.
WATCHED_STACK = "--stack-size=2000"
START_LIMITS = {"cpuSeconds": 240, "wallSeconds": 240}
# Whether a run must compile depends on the runs before it, so this much compiling is left out of its time.
COMPILING_SECONDS = 60
MOST_IDLE_DRIVERS = 3
POLL_SECONDS = 0.05

folders = json.loads(sys.argv[1])
listener = listen()
idle_drivers: dict[str, Driver] = {}
# A submitted file can keep a runner from starting, so that is the result of a run and not an error.
failed_starts: dict[str, Json] = {}
# What one run keeps for the next, such as compiled files. A request can bring entries from another sandbox.
memory: dict[str, str] = {}


class Clock:
    """The CPU time and the wall time of one run."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.start = {"cpuSeconds": driver.cpu_seconds(), "wallSeconds": time.monotonic()}
        self.compiled = {"cpuSeconds": 0.0, "wallSeconds": 0.0}
        self.is_compiling = False

    def used(self, name: str) -> float:
        now = self.driver.cpu_seconds() if name == "cpuSeconds" else time.monotonic()
        left_out = COMPILING_SECONDS if self.is_compiling else min(self.compiled[name], COMPILING_SECONDS)
        return max(0, now - self.start[name] - left_out)

    def is_past(self, limits: Json) -> bool:
        return any(self.used(name) > limits[name] for name in self.start)


def act_on(message: Json, driver: Driver, clock: Clock) -> None:
    if "recall" in message:
        driver.send(memory.get(message["recall"]))
    if "remember" in message:
        memory[message["remember"]] = str(message["value"])
    if "compiling" in message:
        clock.is_compiling = True
    if "compiled" in message:
        clock.is_compiling = False
        for name in clock.compiled:
            clock.compiled[name] += message["compiled"][name]


def await_record(driver: Driver, family: Family, clock: Clock, request: Json) -> Json | None:
    """Returns None if the process ends first, or if its time runs out."""
    while not clock.is_past(request["limits"]):
        has_ended = driver.has_ended()
        patience = POLL_SECONDS if driver.channel in driver.readers and not has_ended else 0.001
        readable, writable, _ = select.select(driver.readers + family.readers, family.writers, [], patience)
        family.serve(readable + writable)
        if driver.output in readable:
            driver.read_output()
        if driver.channel not in readable:
            if has_ended:
                return None
            continue
        for message in driver.receive(request["token"]):
            if "record" in message:
                return message["record"]
            act_on(message, driver, clock)
    return None


def ask(driver: Driver, request: Json) -> tuple[Json, bool]:
    """Returns the reply, and whether the driver can take another request. One that cannot has been stopped."""
    family = Family(listener, is_launcher(LAUNCHER))
    if "files" in request:
        family.offer(request)
    clock = Clock(driver)
    driver.send({**request, "journal": family.journal_path})
    record = await_record(driver, family, clock, request)
    is_late = clock.is_past(request["limits"])
    cpu_millis = clock.used("cpuSeconds") * 1000
    output = driver.take_output()
    goes_on = record is not None and record.pop("goesOn", False) and not is_late
    code = 0 if goes_on else driver.stop()
    lines = family.end()

    if is_late:
        reply = {"ended": "timeout"}
    elif record is None:
        how = f"signal {-code}" if code < 0 else f"code {code}"
        reply = {"ended": "crashed", "reason": f"The test's process ended with {how} before its tests did."}
    else:
        reply = {"ended": "finished", **record, "lines": lines, "cpuMillis": cpu_millis}
    return {**reply, "output": output}, goes_on


def new_driver(folder: Json, options: list[str]) -> Driver:
    return Driver(os.path.normpath(f"/project/{folder['path']}"), [*options, *folder["arguments"]], folder["env"])


def start_resident(folder: Json, token: str) -> Json | None:
    """Makes sure of an idle driver for the folder. Returns the reply of one that did not start."""
    if folder["path"] in idle_drivers or folder["path"] in failed_starts:
        return failed_starts.get(folder["path"])
    if len(idle_drivers) >= MOST_IDLE_DRIVERS:
        idle_drivers.pop(next(iter(idle_drivers))).stop()
    driver = new_driver(folder, [])
    reply, goes_on = ask(driver, {"token": token, "limits": START_LIMITS})
    if goes_on:
        idle_drivers[folder["path"]] = driver
    else:
        reason = "The test runner did not start."
        failed_starts[folder["path"]] = {"ended": "crashed", "reason": reason, "output": reply["output"]}
    return failed_starts.get(folder["path"])


def options_for(request: Json) -> list[str]:
    """node:test takes its filter from the command line alone, and matches it against a test's own name."""
    options = [WATCHED_STACK] if "watch" in request else []
    if request.get("only"):
        name = re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", request["only"].split(" > ")[-1])
        options.append(f"--test-name-pattern=^{name}$")
    return options


def scratch_files() -> set[str]:
    return {entry.path for folder in SCRATCH_FOLDERS for entry in os.scandir(folder)}


def remove(path: str) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.unlink(path)


def answer(request: Json) -> Json:
    holding = [folder for folder in folders if request["files"][0].startswith(f"{folder['path']}/")]
    folder = max(holding, key=lambda each: len(each["path"]), default=folders[0])
    if folder["staysRunning"] and (failure := start_resident(folder, request["token"])):
        return failure
    earlier_files = scratch_files()
    driver = idle_drivers.pop(folder["path"], None) or new_driver(folder, options_for(request))
    reply, goes_on = ask(driver, request)
    if goes_on:
        idle_drivers[folder["path"]] = driver
    for path in scratch_files() - earlier_files:
        remove(path)
    # Only a run of the project's own tests on changed code needs this.
    if request["mode"] == "plain" and not request["explain"]:
        for test in reply.get("tests", []):
            if "failure" in test:
                test["declaredIn"] = declaring_files(request["files"][0])
    return reply


def answer_with_memory(request: Json) -> Json:
    """A request that has `compiled` gets the new entries back."""
    if "compiled" not in request:
        return answer(request)
    memory.update(request.pop("compiled"))
    known = set(memory)
    reply = answer(request)
    return {**reply, "compiled": {key: value for key, value in memory.items() if key not in known}}


def refuse_waiting_processes() -> None:
    """A process that starts between runs is sent nothing."""
    with contextlib.suppress(OSError):
        while True:
            listener.accept()[0].close()


def main() -> None:
    token = json.loads(read_line(0))["token"]
    # With several folders, only a request tells which driver is needed.
    if len(folders) == 1 and folders[0]["staysRunning"]:
        start_resident(folders[0], token)
    write_reply(REPLIES, token, {})
    while line := read_line(0):
        refuse_waiting_processes()
        request = json.loads(line)
        write_reply(REPLIES, request["token"], answer_with_memory(request))


main()
