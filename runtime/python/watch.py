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

from watch_changes import changed_iterator, opposite
from watch_leaves import ROOT, Walk, digest
from watch_values import is_empty, is_lazy

# Among the built-in names.
WATCHER = "__branchmark_watcher__"
METHODS = ("began", "returned", "yielded", "threw", "passed")
OUTPUT_MARK = ">"
# Once a process has made this many calls, those of a function after its first few count as one.
MOST_CALLS = 5000
FIRST_CALLS = 200
MOST_OUTPUTS = 1000
# How many values are read of a result and of each input: at first, and once a process has reported MOST_LEAVES.
ROOMS = {"result": 2000, "input": 60}
LATE_ROOMS = {"result": 30, "input": 8}
MOST_LEAVES = 100_000
LEAVES_IN_A_LINE = 80
# In `co_flags`, for `*args` and for `**kwargs`.
COLLECTING = (0x04, 0x08)


class Planned(RuntimeError):
    """What a call throws when the run tells it to."""


def inputs_of(frame: FrameType) -> list[object]:
    """The receiver, and then the arguments."""
    code = frame.f_code
    count = code.co_argcount + code.co_kwonlyargcount + sum(bool(code.co_flags & flag) for flag in COLLECTING)
    names = code.co_varnames[:count]
    values = frame.f_locals
    inputs = [values.get(name) for name in names]
    return inputs if names[:1] in (("self",), ("cls",)) else [None, *inputs]


def kind_of(value: object) -> str:
    if value is True or value is False:
        return str(value).lower()
    if is_lazy(value):
        return "lazy"
    return "empty" if is_empty(value) else "value"


class Watcher:
    def __init__(self, watch: dict[str, Any], files: frozenset[str], report: Callable[[str], object]) -> None:
        self.chosen = frozenset(watch["calls"])
        self.chosen_leaves = frozenset(watch["leaves"])
        self.chosen_by_content: dict[tuple[str, ...], str] = {}
        self.change: str = watch["change"]
        self.way: str = watch["way"]
        self.files = files
        self.report = report
        self.turns: collections.Counter[str] = collections.Counter()
        self.reported: set[str] = set()
        self.calls = 0
        self.outputs = 0
        self.leaves = 0
        # By the id of its frame, the inputs of each call under way, and their leaves at its start.
        self.open_calls: dict[int, tuple[list[object], list[str]]] = {}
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

    def room_for(self, use: str) -> int:
        return (ROOMS if self.leaves < MOST_LEAVES else LATE_ROOMS)[use]

    def leaves_of(self, slot: str, value: object, room: int) -> list[str]:
        leaves: list[str] = []
        with self.working():
            Walk(room, lambda path, sort, text: leaves.append(f"{slot}:{path:x}:{sort}:{digest(text):x}")).over(value)
        return leaves

    def input_leaves(self, when: str, inputs: list[object]) -> list[str]:
        room = self.room_for("input")
        return [leaf for at, value in enumerate(inputs) for leaf in self.leaves_of(f"{when}{at}", value, room)]

    def is_late(self, name: str) -> bool:
        return self.calls >= MOST_CALLS and self.turns[name] >= FIRST_CALLS

    def record(self, name: str, kind: str, value: object, inputs: list[object], before: list[str]) -> str | None:
        """Reports a call, and returns the id of the chosen call that it is, or that it repeats."""
        if self.is_late(name):
            call = f"{name} later"
            if call not in self.reported:
                self.reported.add(call)
                self.report(f"call {call} lazy")
            return call if call in self.chosen else None
        call = f"{name} {self.turns[name]}"
        self.turns[name] += 1
        self.calls += 1
        room = self.room_for("result")
        leaves = self.leaves_of("result", value, room)
        head = f"call {call} {'lazy' if len(leaves) >= ROOMS['result'] else kind}"
        leaves += before
        content = (name, *leaves)
        if call in self.chosen:
            self.chosen_by_content[content] = call
        leaves += self.input_leaves("after", inputs)
        self.leaves += len(leaves)
        for start in range(0, len(leaves) or 1, LEAVES_IN_A_LINE):
            self.report(" ".join([head, *leaves[start : start + LEAVES_IN_A_LINE]]))
        return self.chosen_by_content.get(content)

    def changed(self, call: str, value: object, inputs: list[object]) -> object:
        def with_leaves(slot: str, part: object) -> object:
            def is_chosen(path: int, sort: str, _: str) -> bool:
                if self.change == "leaves":
                    return sort != "fixed" and f"{call} {slot}:{path:x}" in self.chosen_leaves
                return self.way != "wrap" and sort != "fixed" and (sort != "size" or path == ROOT)

            return Walk(ROOMS["result"], is_chosen, self.way).over(part)

        if self.change == "throw":
            raise Planned("This cannot be done.")
        with self.working():
            if self.change == "opposite":
                return opposite(value)
            if self.change == "whole" and is_lazy(value):
                return changed_iterator(value, self.way)
            if self.change == "leaves":
                for at, part in enumerate(inputs):
                    with_leaves(f"after{at}", part)
            return with_leaves("result", value)
        return value

    def result(self, name: str, value: object, inputs: list[object], before: list[str]) -> object:
        call = self.record(name, kind_of(value), value, inputs, before)
        return self.changed(call, value, inputs) if call else value

    def began(self, name: str) -> None:
        frame = sys._getframe(1)
        if self.goes_to_test(frame) and not self.is_late(name):
            inputs = inputs_of(frame)
            self.open_calls[id(frame)] = (inputs, self.input_leaves("before", inputs))

    def returned(self, name: str, value: object) -> object:
        frame = sys._getframe(1)
        if not self.goes_to_test(frame):
            return value
        return self.result(name, value, *self.open_calls.pop(id(frame), ([], [])))

    def yielded(self, name: str, value: object) -> list[object]:
        """Returns what to yield, which may be more items or none."""
        frame = sys._getframe(1)
        if not self.goes_to_test(frame):
            return [value]
        _, before = self.open_calls.get(id(frame), ([], []))
        return self.result(name, [value], [], before) or []

    def threw(self, name: str) -> bool:
        """Returns whether to let the error pass."""
        frame = sys._getframe(1)
        error = sys.exc_info()[1]
        if isinstance(error, Planned) or not self.goes_to_test(frame):
            return True
        inputs, before = self.open_calls.pop(id(frame), ([], []))
        call = self.record(name, "threw", error, inputs, before)
        if call and self.change == "leaves":
            self.changed(call, error, inputs)
        return not call or self.change != "opposite"

    def passed(self, name: str, value: object) -> object:
        """For a value that production code prints, writes or gives to a callback."""
        if self.outputs >= MOST_OUTPUTS or get_ident() in self.busy:
            return value
        self.outputs += 1
        return self.result(OUTPUT_MARK + name, value, [], [])


def install(watch: dict[str, Any], files: frozenset[str], report: Callable[[str], object]) -> None:
    """The methods are wrapped as the switch is, so that no attribute leads a test to what the run will change."""
    watcher = Watcher(watch, files, report)
    methods = {name: functools.lru_cache(maxsize=0)(getattr(watcher, name)) for name in METHODS}
    for method in methods.values():
        vars(method).clear()
    setattr(builtins, WATCHER, SimpleNamespace(Exception=Exception, **methods))
