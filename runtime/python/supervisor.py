"""Answers requests to run tests, each in a child process with limits of its own.

A request is a line of JSON on standard input. Its reply is a line on descriptor 3 that starts with the request's token.
The child gets a descriptor of its own for its record, so nothing that it prints can stand for one.
"""

import contextlib
import json
import math
import os
import resource
import select
import shutil
import signal
import socket
import sys
import time
from collections.abc import Callable
from typing import NoReturn

from family import Family, Json, listen

REPLIES = 3
# In the child.
RECORD = 3
REQUEST = 4
OUTPUT_BYTES = 256 * 1024
RECORD_BYTES = 128 * 1024 * 1024
SCRATCH_FOLDERS = ["/tmp", "/dev/shm"]


def read_line(descriptor: int) -> bytes:
    """It keeps no buffer, in which a test could find the request."""
    parts = [os.read(descriptor, 1 << 20)]
    while parts[-1] and not parts[-1].endswith(b"\n"):
        parts.append(os.read(descriptor, 1 << 20))
    return b"".join(parts)


def write_reply(descriptor: int, token: str, reply: Json) -> None:
    with open(descriptor, "w", closefd=False) as channel:
        channel.write(f"\n{token}{json.dumps(reply)}\n")


def nameless_file() -> int:
    """A Python that was built for an old C library, as conda-forge's is, lacks the first way."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("request")
    return os.open("/tmp", os.O_TMPFILE | os.O_RDWR, 0o600)


def stored_request(journal: str) -> tuple[int, str, Json]:
    """Keeps the request in a file in memory, and out of the frames that a child inherits."""
    line = read_line(0)
    if not line:
        sys.exit(0)
    request = {**json.loads(line), "journal": journal}
    descriptor = nameless_file()
    with open(descriptor, "w", closefd=False) as file:
        file.write(f"{json.dumps(request)}\n")
    os.lseek(descriptor, 0, os.SEEK_SET)
    return descriptor, request["token"], request["limits"]


def become_child(request: int, record: int, output: int, limits: Json) -> None:
    os.setsid()
    seconds = math.ceil(limits["cpuSeconds"])
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
    wanted = [os.dup(source) for source in (os.open(os.devnull, os.O_RDONLY), output, output, record, request)]
    for place, source in enumerate(wanted):
        os.dup2(source, place)
    os.closerange(len(wanted), 1024)


def collect(child: int, record: int, output: int, family: Family, seconds: float) -> tuple[bytes, bytes, bool]:
    """Reads both pipes until the child has ended, and says whether its time ran out first."""
    kept = {record: bytearray(), output: bytearray()}
    room = {record: RECORD_BYTES, output: OUTPUT_BYTES}
    deadline = time.monotonic() + seconds
    open_pipes = [record, output]
    ended = False
    while time.monotonic() < deadline:
        patience = 0.05 if open_pipes else 0.001
        readable, writable, _ = select.select(open_pipes + family.readers, family.writers, [], 0 if ended else patience)
        family.serve(readable + writable)
        ready = [pipe for pipe in open_pipes if pipe in readable]
        if ended and not ready:
            break
        for pipe in ready:
            chunk = os.read(pipe, 1 << 16)
            kept[pipe] += chunk[: room[pipe] - len(kept[pipe])]
            if not chunk:
                open_pipes.remove(pipe)
        if not ended and os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            ended = True
            stop(child)
    stop(child)
    return bytes(kept[record]), bytes(kept[output]), not ended


def stop(child: int) -> None:
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(child, signal.SIGKILL)


def clear_scratch() -> None:
    for entry in [entry for folder in SCRATCH_FOLDERS for entry in os.scandir(folder)]:
        shutil.rmtree(entry.path, ignore_errors=True)
        with contextlib.suppress(OSError):
            os.unlink(entry.path)


def find_record(written: bytes, token: str) -> Json | None:
    for line in written.split(b"\n"):
        if line.startswith(token.encode()):
            with contextlib.suppress(ValueError, TypeError):
                return dict(json.loads(line[len(token) :]))
    return None


def answer(listener: socket.socket, admits: Callable[[int], bool]) -> Json | None:
    """Returns the run's record, or None in the child."""
    family = Family(listener, admits)
    request, token, limits = stored_request(family.journal_path)
    (record, record_end), (output, output_end) = os.pipe(), os.pipe()
    child = os.fork()
    if child == 0:
        listener.close()
        become_child(request, record_end, output_end, limits)
        return None
    family.offer(json.loads(os.pread(request, os.fstat(request).st_size, 0)))
    for descriptor in (request, record_end, output_end):
        os.close(descriptor)
    written, printed, late = collect(child, record, output, family, limits["wallSeconds"])
    lines = family.end()
    _, status, usage = os.wait4(child, 0)
    for descriptor in (record, output):
        os.close(descriptor)
    clear_scratch()

    seconds = usage.ru_utime + usage.ru_stime
    code = os.waitstatus_to_exitcode(status)
    found = find_record(written, token)
    if late or seconds > limits["cpuSeconds"] or code == -signal.SIGXCPU:
        reply = {"ended": "timeout"}
    elif found is None:
        how = f"signal {-code}" if code < 0 else f"code {code}"
        reply = {"ended": "crashed", "reason": f"The test's process ended with {how} before its tests did."}
    else:
        reply = {"ended": "finished", **found, "lines": lines, "cpuMillis": seconds * 1000}
    write_reply(REPLIES, token, {**reply, "output": printed.decode(errors="replace")})
    return found or {}


def fork_for_each_request(
    admits: Callable[[int], bool] = lambda _: True,
    afterwards: Callable[[Json], None] = lambda _: None,
) -> None:
    """Returns only in a child, which does one request. `admits` says which new Python processes get its settings."""
    listener = listen()
    write_reply(REPLIES, json.loads(read_line(0))["token"], {})
    while (record := answer(listener, admits)) is not None:
        afterwards(record)


def serve(work: Callable[[], None], admits: Callable[[int], bool] = lambda _: True) -> NoReturn:
    fork_for_each_request(admits)
    try:
        work()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)
