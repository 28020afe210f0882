"""Tells what a value is, without running any code of the project or the test."""

import types
from collections.abc import Iterable

# Classes go by name, so that nothing is imported that the test would not have imported.
Classes = frozenset[str]


def named(names: str) -> Classes:
    return frozenset(names.split())


NUMBERS = named("builtins.int builtins.float builtins.complex decimal.Decimal fractions.Fraction")
TEXTS = named("builtins.str builtins.bytes")
TIMES = named("datetime.datetime datetime.date datetime.timedelta")
PATHS = named("pathlib.PurePath")
SEQUENCES = named("builtins.list builtins.tuple builtins.bytearray collections.deque")
SETS = named("builtins.set builtins.frozenset")
COLLECTIONS = SEQUENCES | SETS | named("builtins.dict")
ENUMS = named("enum.Enum")
# Their `repr` says all about them.
SIMPLE = NUMBERS | TEXTS | TIMES | PATHS | named("builtins.bool builtins.range datetime.time re.Pattern re.Match")
# Their attributes are no part of a result.
FIXED = ENUMS | named("builtins.type builtins.module builtins.function builtins.method")
SCALARS = NUMBERS | TIMES | PATHS | TEXTS
SIZED = TEXTS | COLLECTIONS

found_bases: dict[tuple[int, Classes], tuple[type, type | None]] = {}


def base_of(value: object, classes: Classes) -> type | None:
    """The nearest of `classes` that the value's class derives from. Its methods are Python's own."""
    key = (id(type(value)), classes)
    if key not in found_bases:
        bases = (base for base in type(value).__mro__ if f"{module_of(base)}.{base.__name__}" in classes)
        # The class is kept, so that no other gets its id.
        found_bases[key] = (type(value), next(bases, None))
    return found_bases[key][1]


def module_of(owner: type) -> str:
    return str(owner.__module__).partition(".")[0]


def is_lazy(value: object) -> bool:
    """Whether it is one of Python's own iterators. A project's has methods, which report for themselves."""
    return module_of(type(value)) in ("builtins", "itertools") and hasattr(type(value), "__next__")


def fields_of(value: object) -> dict[str, object]:
    fields = {}
    for owner in type(value).__mro__:
        if "__slots__" in vars(owner):
            fields.update(slots_of(value, owner))
    try:
        return fields | object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return fields


def slots_of(value: object, owner: type) -> Iterable[tuple[str, object]]:
    for name, member in vars(owner).items():
        if type(member) is types.MemberDescriptorType:
            try:
                yield name, member.__get__(value)
            except AttributeError:
                continue


def is_empty(value: object) -> bool:
    number = base_of(value, NUMBERS)
    if number:
        return any(number.__eq__(value, nothing) is True for nothing in (0, -1))
    sized = base_of(value, SIZED)
    return value is None or (sized is not None and sized.__len__(value) == 0)


def text_of(value: object) -> str | None:
    """All that there is to know of a value without parts. None for any other."""
    simple = base_of(value, SIMPLE)
    if simple is int:
        # `repr` refuses a very long integer.
        return hex(value)
    if simple:
        return simple.__repr__(value)
    if base_of(value, ENUMS):
        return value._name_
    return type(value).__name__ if value is None or base_of(value, FIXED) else None
