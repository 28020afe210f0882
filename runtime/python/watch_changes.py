"""The changes that a watched run makes to a value. `src/execution/watching.ts` describes them and their ways.

A collection or an object is changed in place where it can be, so that it stays the same object.
"""

import contextlib
import sys
from collections.abc import Iterator

from watch_values import COLLECTIONS, NUMBERS, PATHS, SETS, TIMES, base_of, fields_of, is_empty, is_lazy, named

STEPS = {"append": 1, "prepend": 2, "remove": -1}
FILLER = "x"
OBJECT_LEVELS = 3
SCALARS = NUMBERS | TIMES | PATHS | named("builtins.str builtins.bytes")


def is_scalar(value: object) -> bool:
    return base_of(value, SCALARS) is not None


def resized(items: list | str | bytes, way: str, extra: list | str | bytes) -> list | str | bytes:
    if way == "append":
        return items + extra
    if way == "prepend":
        return extra + items
    middle = len(items) // 2
    return items[:middle] + items[middle + 1 :]


def changed_scalar(value: object, way: str) -> object:
    if isinstance(value, bool) or is_empty(value):
        return value
    if isinstance(value, (str, bytes)):
        return resized(value, way, FILLER if isinstance(value, str) else FILLER.encode())
    if base_of(value, PATHS):
        return value.with_name(resized(value.name, way, FILLER))
    if base_of(value, TIMES):
        return value + sys.modules["datetime"].timedelta(days=STEPS[way])
    # Adding 1 to a large float does nothing.
    return value * (1 + STEPS[way] / 100) if isinstance(value, float) else value + STEPS[way]


def unused_key(collection: dict | set | frozenset) -> object:
    """A key that is like those that it has, so that they can still be sorted."""
    key = next(iter(collection))
    for _ in range(len(collection)):
        key = changed_scalar(key, "append") if is_scalar(key) and not is_empty(key) else FILLER
        if key not in collection:
            break
    return key


def refilled(collection: object, items: list) -> object:
    if isinstance(collection, (tuple, frozenset)):
        return base_of(collection, COLLECTIONS).__new__(type(collection), items)
    collection.clear()
    (collection.update if isinstance(collection, (dict, set)) else collection.extend)(items)
    return collection


def items_of(collection: object) -> list:
    return list(collection.items() if isinstance(collection, dict) else collection)


def changed_whole(value: object, way: str) -> object:
    if is_scalar(value):
        return changed_scalar(value, way)
    if isinstance(value, BaseException):
        value.args = tuple(changed_whole(part, way) for part in value.args)
        return value
    if not (base_of(value, COLLECTIONS) or isinstance(value, bytearray)) or hasattr(type(value), "_fields"):
        return changed_parts(value, way)
    items = items_of(value)
    if not items:
        return value
    extra = items[-1]
    if isinstance(value, dict):
        extra = (unused_key(value), extra[1])
    if base_of(value, SETS):
        extra = unused_key(value)
    return refilled(value, resized(items, way, [extra]))


def changed_parts(value: object, way: str, levels: int = OBJECT_LEVELS) -> object:
    def changed_part(part: object) -> object:
        if is_scalar(part) or base_of(part, COLLECTIONS):
            return changed_whole(part, way)
        return changed_parts(part, way, levels - 1) if levels > 1 else part

    if is_scalar(value):
        return changed_scalar(value, way)
    if not base_of(value, COLLECTIONS):
        for name, part in fields_of(value).items():
            with contextlib.suppress(AttributeError, TypeError):
                object.__setattr__(value, name, changed_part(part))
        return value
    old = items_of(value)
    if isinstance(value, dict):
        kept = [(f"{FILLER}{index}", part) for index, (_, part) in enumerate(old) if is_scalar(part)]
        new = [(key, changed_part(part)) for key, part in old]
    elif isinstance(value, tuple) and (hasattr(type(value), "_fields") or len({type(part) for part in old}) > 1):
        # It is a record, whose length is fixed.
        kept = []
        new = [changed_part(part) for part in old]
    else:
        kept = [item for item in old if is_scalar(item)]
        new = [changed_scalar(item, way) if is_scalar(item) else item for item in old]
    # A test may rightly say that a value is not among the items, so one way keeps them all.
    return refilled(value, new + kept if way == "append" else new)


def change_state(values: list[object], way: str) -> None:
    for value in values:
        if not is_scalar(value):
            changed_whole(value, way)


def opposite(value: object) -> object:
    if isinstance(value, bool):
        return not value
    if not is_empty(value):
        return value if base_of(value, NUMBERS) else None
    if base_of(value, NUMBERS):
        return 1
    if isinstance(value, dict):
        return refilled(value, [(FILLER, FILLER)])
    if base_of(value, COLLECTIONS):
        return refilled(value, [FILLER])
    return FILLER if value is None or isinstance(value, str) else FILLER.encode()


def changed_iterator(items: Iterator[object], way: str) -> Iterator[object]:
    """It may have no end, so the change is at its start."""
    for first in items:
        if way != "remove":
            yield first
        yield from [first] * max(STEPS.get(way, 0), 0)
        break
    yield from items


def changed(value: object, change: str, way: str) -> object:
    if change == "opposite":
        return opposite(value)
    if is_lazy(value):
        return changed_iterator(value, way)
    if way == "wrap":
        return value
    return changed_whole(value, way) if change == "whole" else changed_parts(value, way)
