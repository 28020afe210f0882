"""Calls generate_buf() in a submitted script and writes the bytes to standard output.

Usage: generate.py SCRIPT SEED
"""

import importlib.util
import itertools
import os
import random
import sys
import time
import traceback
from types import ModuleType


def fix_randomness(seed: int) -> None:
    """Make every usual source of randomness follow the seed, so that a grade repeats."""
    entropy = random.Random(seed)
    reseed = random.Random.seed

    def seed_or_follow(self: random.Random, a: int | None = None, version: int = 2) -> None:
        reseed(self, entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed_or_follow
    random.seed = random._inst.seed
    os.urandom = random._urandom = entropy.randbytes
    os.getrandom = lambda size, flags=0: entropy.randbytes(size)
    random.seed(seed)


def fix_clock(seed: int) -> None:
    """Scripts seed from the clock too. This one moves a millisecond at each reading."""
    readings = itertools.count((1_704_067_200 + seed) * 10**9, 10**6)
    for name in ("time", "monotonic", "perf_counter", "process_time"):
        setattr(time, name, lambda: next(readings) / 10**9)
        setattr(time, f"{name}_ns", lambda: next(readings))
    # Without its C half, datetime asks the time module.
    sys.modules["_datetime"] = None


def load(script: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location("generate", script)
    # dataclasses and pickle look a class's module up by name.
    module = sys.modules["generate"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def main() -> None:
    script, seed = sys.argv[1:]
    result = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.argv = [script]
    fix_randomness(int(seed))
    fix_clock(int(seed))
    try:
        generate = getattr(load(script), "generate_buf", None)
        if not callable(generate):
            sys.exit("the script defines no generate_buf()")
        data = generate()
    except SystemExit as early:
        sys.exit(early.code or "the script exited before generate_buf() returned")
    except Exception as error:
        sys.exit("".join(traceback.format_exception_only(error)).strip())
    if not isinstance(data, bytes | bytearray | memoryview):
        sys.exit(f"generate_buf() returned {type(data).__name__}, not bytes")
    result.write(data)
    result.close()
    # A thread that the script left running must not hold up the grade.
    os._exit(0)


main()
