"""The changes that a watched run makes to one value. `src/execution/watching.ts` describes them and their ways."""

import sys
from collections.abc import Iterator

from watch_values import COLLECTIONS, NUMBERS, PATHS, SCALARS, SETS, TIMES, base_of, is_empty

STEPS = {"append": 1, "prepend": 2, "remove": -1}
# Where in a text the other ways change a character.
PLACES = {"first": 0, "middle": 0.5, "last": 1}
FILLER = "x"


def resized(items: list | str | bytes, way: str, extra: list | str | bytes) -> list | str | bytes:
    if way == "append":
        return items + extra
    if way == "prepend":
        return extra + items
    middle = len(items) // 2
    return items[:middle] + items[middle + 1 :]


def respelled(text: str, way: str) -> str:
    places = [index for index, character in enumerate(text) if character.isalnum() and character.isascii()]
    at = places[int(PLACES[way] * (len(places) - 1))]
    letters = "AB" if text[at].isupper() else "ab"
    pair = "12" if text[at].isdigit() else letters
    return text[:at] + pair[text[at] == pair[0]] + text[at + 1 :]


def changed_scalar(value: object, way: str) -> object:
    if way in PLACES:
        return respelled(value, way)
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
        key = changed_scalar(key, "append") if base_of(key, SCALARS) else FILLER
        if key not in collection:
            break
    return key


def refilled(collection: object, items: list) -> object:
    """In place where that can be, so that it stays the same object."""
    if isinstance(collection, (tuple, frozenset)):
        return base_of(collection, COLLECTIONS).__new__(type(collection), items)
    collection.clear()
    if isinstance(collection, (dict, set)):
        collection.update(dict(items) if isinstance(collection, dict) else items)
    else:
        collection.extend(items)
    return collection


def items_of(collection: object) -> list:
    return list(collection.items() if isinstance(collection, dict) else collection)


def with_item(collection: object, item: object, way: str) -> object:
    extra = (unused_key(collection), item) if isinstance(collection, dict) else item
    return refilled(collection, resized(items_of(collection), way, [extra]))


def changed_size(collection: object, way: str) -> object:
    if base_of(collection, SETS):
        return with_item(collection, unused_key(collection), way)
    last = items_of(collection)[-1]
    return with_item(collection, last[1] if isinstance(collection, dict) else last, way)


def opposite(value: object) -> object:
    if isinstance(value, bool):
        return not value
    if base_of(value, NUMBERS):
        return 1 if is_empty(value) else value
    if not is_empty(value):
        return None
    if base_of(value, COLLECTIONS):
        return refilled(value, [(FILLER, FILLER) if isinstance(value, dict) else 1])
    return FILLER.encode() if isinstance(value, bytes) else FILLER


def changed_iterator(items: Iterator[object], way: str) -> Iterator[object]:
    """It may have no end, so the change is at its start."""
    for first in items:
        yield from [first] * (1 + STEPS.get(way, 0))
        break
    yield from items
