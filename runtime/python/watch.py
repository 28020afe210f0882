"""What watched code calls. It reports each result that goes to the test, and changes those that the run names."""

import builtins
import collections
import contextlib
import functools
import sys
from _thread import get_ident
from collections.abc import Callable, Iterator
from types import FrameType, SimpleNamespace
from typing import Any

from watch_changes import change_state, changed, is_scalar
from watch_values import Digest, is_empty, is_lazy

# Among the built-in names.
WATCHER = "__branchmark_watcher__"
METHODS = ("returned", "yielded", "threw", "passed")
OUTPUT_MARK = ">"
# Once a process has made this many calls, those of a function after its first few count as one.
MOST_CALLS = 5000
FIRST_CALLS = 200
MOST_OUTPUTS = 1000
# How many values a digest reads.
RESULT_ROOM = 300
STATE_ROOM = 30
# In `co_flags`, for `*args` and for `**kwargs`.
COLLECTING = (0x04, 0x08)


class Planned(RuntimeError):
    """What a call throws when the run tells it to."""


def arguments_of(frame: FrameType) -> list[object]:
    code = frame.f_code
    count = code.co_argcount + code.co_kwonlyargcount + sum(bool(code.co_flags & flag) for flag in COLLECTING)
    values = frame.f_locals
    return [values.get(name) for name in code.co_varnames[:count]]


def kind_of(value: object, arguments: list[object]) -> str:
    if value is True or value is False:
        return str(value).lower()
    if is_lazy(value):
        return "lazy"
    first = next(filter(is_scalar, arguments[:2]), None)
    is_unchanged = type(value) in (str, bytes, int, float) and type(first) is type(value) and first == value
    return "empty" if is_unchanged or is_empty(value) else "value"


class Watcher:
    def __init__(self, watch: dict[str, Any], files: frozenset[str], report: Callable[[str], object]) -> None:
        self.chosen = frozenset(watch["calls"])
        self.change: str = watch["change"]
        self.way: str = watch["way"]
        self.files = files
        self.report = report
        self.turns: collections.Counter[str] = collections.Counter()
        self.reported: set[str] = set()
        self.calls = 0
        self.outputs = 0
        # The threads that are in here. Production code that they run meanwhile is not the test's doing.
        self.busy: set[int] = set()

    def goes_to_test(self, frame: FrameType) -> bool:
        """Whether no other production function is waiting for this one."""
        caller = frame.f_back
        while caller:
            code = caller.f_code
            if code.co_filename in self.files and code.co_name != "<module>":
                return False
            caller = caller.f_back
        return get_ident() not in self.busy

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        """A value that cannot be read or changed is left as it is."""
        self.busy.add(get_ident())
        try:
            yield
        except Exception:
            pass
        finally:
            self.busy.discard(get_ident())

    def record(self, name: str, kind: str | None, value: object, arguments: list[object]) -> bool:
        """Reports a call, and returns whether to change it."""
        turn = self.turns[name]
        self.turns[name] += 1
        self.calls += 1
        is_later = self.calls > MOST_CALLS and turn >= FIRST_CALLS
        call = f"{name} {'later' if is_later else turn}"
        if call not in self.reported:
            self.reported.add(call)
            details = "lazy 0 0"
            with self.working():
                if not is_later:
                    digests = f"{Digest(RESULT_ROOM).of(value)} {Digest(STATE_ROOM).of(arguments)}"
                    details = f"{kind or kind_of(value, arguments)} {digests}"
            self.report(f"call {call} {details}")
        return call in self.chosen

    def result(self, name: str, value: object, arguments: list[object]) -> object:
        if not self.record(name, None, value, arguments):
            return value
        if self.change == "throw":
            raise Planned("This cannot be done.")
        with self.working():
            if self.change != "state":
                return changed(value, self.change, self.way)
            change_state(arguments, self.way)
        return value

    def returned(self, name: str, value: object) -> object:
        frame = sys._getframe(1)
        return self.result(name, value, arguments_of(frame)) if self.goes_to_test(frame) else value

    def yielded(self, name: str, value: object) -> list[object]:
        """Returns what to yield, which may be more items or none."""
        if not self.goes_to_test(sys._getframe(1)):
            return [value]
        return self.result(name, [value], []) or []

    def threw(self, name: str) -> bool:
        """Returns whether to let the error pass."""
        frame = sys._getframe(1)
        error = sys.exc_info()[1]
        if isinstance(error, Planned) or not self.goes_to_test(frame):
            return True
        if not self.record(name, "threw", error, arguments_of(frame)):
            return True
        if self.change == "whole":
            with self.working():
                changed(error, self.change, self.way)
        return self.change != "opposite"

    def passed(self, name: str, value: object) -> object:
        """For a value that production code prints, writes or gives to a callback."""
        if self.outputs >= MOST_OUTPUTS or get_ident() in self.busy:
            return value
        self.outputs += 1
        return self.result(OUTPUT_MARK + name, value, [])


def install(watch: dict[str, Any], files: frozenset[str], report: Callable[[str], object]) -> None:
    """The methods are wrapped as the switch is, so that no attribute leads a test to what the run will change."""
    watcher = Watcher(watch, files, report)
    methods = {name: functools.lru_cache(maxsize=0)(getattr(watcher, name)) for name in METHODS}
    for method in methods.values():
        vars(method).clear()
    setattr(builtins, WATCHER, SimpleNamespace(Exception=Exception, **methods))
