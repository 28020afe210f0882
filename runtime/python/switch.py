"""The switch that merged code asks for its twin. It answers no other caller."""

import _collections_abc
import functools
import gc
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, FunctionType

PROBE = "__branchmark_enter__"
# The constant that stands for the switch in compiled code.
PLACEHOLDER = "\0branchmark switch"
# The constant that stands for `SpecialMethod`.
SPECIAL_PLACEHOLDER = "\0branchmark special method"
# What a twin has in the place of a special method: its own, its base's, or None.
OWN, INHERITED, BLOCKED = range(3)
# Each would let a test follow merged code step by step.
REFUSED = frozenset(["sys.settrace", "sys.setprofile", "sys.monitoring.register_callback"])
# These search all objects but the frozen ones.
SEARCHES = frozenset(["gc.get_objects", "gc.get_referrers"])


class SpecialMethod:
    """A method, such as `__hash__`, that supports an operation in only one twin.

    Whether an object supports an operation is behaviour. So this answers as the twin would to code that asks for the
    method by name, and to `collections.abc`. Code that lists the members of the class finds the method in both twins.
    """

    def __init__(self, state: Callable[[], int], function: FunctionType) -> None:
        self.state = state
        self.__wrapped__ = function

    def __get__(self, instance: object, owner: type | None = None) -> object:
        name = self.__wrapped__.__name__
        asker = sys._getframe(1).f_code
        if name in asker.co_names or name in asker.co_consts:
            found = member_of(owner or type(instance), name, self)
            if found is None:
                return None
            if found is NotImplemented:
                raise AttributeError(name)
        return self.__wrapped__.__get__(instance, owner)


def member_of(owner: type, name: str, start: SpecialMethod | None = None) -> object:
    """What the running twin's class has under this name, or NotImplemented. The search may begin at `start`."""
    members = [vars(base)[name] for base in owner.__mro__ if name in vars(base)]
    for member in members[members.index(start) if start in members else 0 :]:
        state = member.state() if isinstance(member, SpecialMethod) else OWN
        if state != INHERITED:
            return member if state == OWN else None
    return NotImplemented


def check_methods(owner: type, *names: str) -> object:
    """Stands for the function with which `collections.abc` looks into a class."""
    members = (member_of(owner, name) for name in names)
    return True if all(member is not None and member is not NotImplemented for member in members) else NotImplemented


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def filled(code: CodeType, values: dict[str, object]) -> CodeType:
    def fill(constant: object) -> object:
        if isinstance(constant, CodeType):
            return filled(constant, values)
        return values.get(constant, constant) if isinstance(constant, str) else constant

    return code.replace(co_consts=tuple(map(fill, code.co_consts)))


def guard(switch: object, enter: Callable[[int], object]) -> None:
    """Keeps a test from following merged code, and from looking into the switch."""
    # A test can change globals and built-in names, so the hook uses none.
    refused, searches, refusal, type_of, frame_type = REFUSED, SEARCHES, RuntimeError, type, FrameType
    freeze, frozen_count, own_globals = gc.freeze, gc.get_freeze_count, globals()

    def refuse(event: str) -> None:
        # The test may now never get to the code that it was about to call.
        enter(0)
        raise refusal(f"{event} is not available to this test")

    def audit(event: str, arguments: tuple[tuple[object, ...], ...]) -> None:
        if event in refused:
            refuse(event)
        if event in searches and frozen_count() == 0:
            freeze()
        if event == "gc.get_referents":
            for value in arguments[0]:
                if value is switch or (type_of(value) is frame_type and value.f_globals is own_globals):
                    refuse(event)

    sys.addaudithook(audit)
    # doctest puts back the trace function that it found, which is none.
    set_trace = sys.settrace
    sys.settrace = lambda function: None if function is None else set_trace(function)
    freeze()


def connect(merged: dict[str, CodeType], first: bool, enter: Callable[[int], object]) -> dict[str, CodeType]:
    """Returns the code with a switch in it that takes the first side of each difference, or the second."""
    frame_at, identity = sys._getframe, id

    def may_ask() -> bool:
        return identity(frame_at(1).f_code) in callers and not enter(0)

    # The answer passes through no Python frame, and the wrapper is written in C and has no attribute that leads to it.
    switch = functools.lru_cache(maxsize=0)(map((False, first).__getitem__, iter(may_ask, None)).__next__)
    vars(switch).clear()
    values = {PLACEHOLDER: switch, SPECIAL_PLACEHOLDER: lambda state: functools.partial(SpecialMethod, state)}
    _collections_abc._check_methods = check_methods
    codes = {path: filled(code, values) for path, code in merged.items()}
    callers = frozenset(id(inner) for code in codes.values() for inner in codes_in(code))
    guard(switch, enter)
    return codes
