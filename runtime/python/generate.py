"""Calls generate_buf() in a submitted script and writes the bytes to standard output.

Usage: generate.py SCRIPT SEED
"""

import os
import random
import runpy
import sys
import traceback


def fix_randomness(seed: int) -> None:
    """Make every usual source of randomness follow the seed, so that a grade repeats."""
    entropy = random.Random(seed)
    reseed = random.Random.seed

    def seed_or_follow(self: random.Random, a: int | None = None, version: int = 2) -> None:
        reseed(self, entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed_or_follow
    random.seed = random._inst.seed
    os.urandom = random._urandom = entropy.randbytes
    random.seed(seed)


def main() -> None:
    script, seed = sys.argv[1:]
    result = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.argv = [script]
    fix_randomness(int(seed))
    try:
        generate = runpy.run_path(script, run_name="generate").get("generate_buf")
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
