"""Calls generate_buf() in a submitted script and writes the bytes to standard output.

Usage: generate.py SCRIPT SEED
"""

import builtins
import importlib.util
import io
import itertools
import os
import random
import sys
import time
import traceback
from collections.abc import Callable
from types import ModuleType

# As much as the largest input.
DEVICE_BYTES = 16 << 20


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


def fix_random_devices() -> None:
    """Opening /dev/urandom gives a file of bytes from os.urandom, which follows the seed."""

    def redirected(opener: Callable) -> Callable:
        def open_or_redirect(file: object, *args: object, **options: object) -> object:
            if str(file) in ("/dev/urandom", "/dev/random"):
                descriptor = os.memfd_create("random")
                os.write(descriptor, os.urandom(DEVICE_BYTES))
                file = f"/proc/self/fd/{descriptor}"
            return opener(file, *args, **options)

        return open_or_redirect

    builtins.open = io.open = redirected(io.open)
    os.open = redirected(os.open)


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
    fix_random_devices()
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
