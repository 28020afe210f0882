"""Goes through the leaves of a value, to list or change them. `src/execution/watching.ts` says what a leaf is."""

import binascii
import contextlib
import re
from collections.abc import Callable

from watch_changes import changed_scalar, changed_size, items_of, refilled, with_item
from watch_values import COLLECTIONS, NUMBERS, SCALARS, SETS, base_of, fields_of, is_empty, text_of

ROOT = 0
MOST_LEVELS = 8
# A longer tuple is taken for a list, and a shorter one for a record, which cannot grow.
LONGEST_RECORD = 3
PHRASE = re.compile(r"[a-zA-Z0-9][^a-zA-Z0-9]+[a-zA-Z0-9]{2}|[a-zA-Z0-9]{2}[^a-zA-Z0-9]+[a-zA-Z0-9]|[a-zA-Z0-9]{12}")

# It gets a leaf's path, sort and text, and returns whether to change it.
Visitor = Callable[[int, str, str], object]


def digest(text: str, start: int = 0) -> int:
    return binascii.crc32(text.encode(errors="replace"), start)


def sort_of(value: object) -> str:
    if isinstance(value, bool) or not base_of(value, SCALARS) or is_empty(value):
        return "fixed"
    if base_of(value, NUMBERS):
        return "number"
    return "phrase" if isinstance(value, str) and PHRASE.search(value) else "text"


class Walk:
    def __init__(self, room: int, visit: Visitor, way: str = "wrap") -> None:
        self.room = room
        self.visit = visit
        self.way = way
        # The values are kept, so that no other gets the id of one.
        self.seen: dict[int, object] = {}

    def over(self, value: object, path: int = ROOT, level: int = 0) -> object:
        """Returns the value, or what is to take its place."""
        self.room -= 1
        text = text_of(value)
        if text is not None:
            return changed_scalar(value, self.way) if self.visit(path, sort_of(value), text) else value
        if level > MOST_LEVELS or id(value) in self.seen:
            return value
        self.seen[id(value)] = value
        if base_of(value, COLLECTIONS):
            return self.over_collection(value, path, level + 1)
        self.over_fields(value, path, level + 1)
        return value

    def over_fields(self, value: object, path: int, level: int) -> None:
        fields = fields_of(value)
        if isinstance(value, BaseException) and value.args:
            fields["args"] = value.args
        self.visit(path, "fixed", f"{type(value).__name__} {len(fields)}")
        for name, old in fields.items():
            if self.room <= 0:
                break
            new = self.over(old, digest(f".{name}", path), level)
            if new is not old:
                with contextlib.suppress(AttributeError, TypeError):
                    object.__setattr__(value, name, new)

    def over_collection(self, value: object, path: int, level: int) -> object:
        base = base_of(value, COLLECTIONS)
        size = base.__len__(value)
        is_resized = self.visit(path, "size" if size > 0 else "fixed", f"size {size}")
        entries = dict.items(value) if base is dict else enumerate(base.__iter__(value))
        replaced = []
        for key, old in entries:
            if self.room <= 0:
                break
            # The items of a set have no order, so they share a path.
            step = "" if base_of(value, SETS) else text_of(key)
            new = self.over(old, digest(f"[{step}", path), level)
            if new is not old:
                replaced.append((key, old, new))
        if replaced:
            value = self.with_replaced(value, replaced)
        return changed_size(value, self.way) if is_resized else value

    def with_replaced(self, value: object, replaced: list[tuple[object, object, object]]) -> object:
        items = dict(value) if isinstance(value, dict) else list(value)
        for key, _, new in replaced:
            items[key] = new
        value = refilled(value, items_of(items))
        is_record = isinstance(value, tuple) and (len(items) <= LONGEST_RECORD or hasattr(type(value), "_fields"))
        # A test may rightly say that a value is not among the items, so one way keeps them all.
        if self.way == "append" and not is_record:
            for _, old, _ in replaced:
                value = with_item(value, old, self.way)
        return value
