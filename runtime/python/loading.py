"""Sets a Python process up for a run. The test's own process and each one that it starts do so alike."""

import binascii
import builtins
import marshal
import os
import runpy
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

import switch
import watch

ROOT = "/project/"
SCRATCH = "/tmp/"

Enter = Callable[[int], object]
CodeFinder = Callable[[str], CodeType | None]


def reporter(journal: str) -> Callable[[str], None]:
    """Returns the way back to the supervisor, for lines under 4 KB. It outlasts a fork, and a test's mocks."""
    open_file, write, close, flags = os.open, os.write, os.close, os.O_WRONLY

    def report(line: str) -> None:
        try:
            descriptor = open_file(journal, flags)
        except OSError:
            # The run is over, or the test has used up its descriptors.
            return
        try:
            write(descriptor, f"{line}\n".encode())
        finally:
            close(descriptor)

    return report


def entry_reporter(report: Callable[[str], None], also: Enter | None) -> Enter:
    seen: set[int] = set()

    def enter(index: int) -> None:
        if also:
            also(index)
        if index not in seen:
            seen.add(index)
            report(f"entered {index}")

    return enter


def unpacked(text: str | bytes) -> CodeType:
    return marshal.loads(binascii.a2b_base64(text))


def code_finder(codes: dict[str, CodeType], folder: str | None) -> CodeFinder:
    """Finds the code that stands for a file, or for a copy that the test made of it.

    What `codes` lacks may be in `folder`, at the path that the file has in the project.
    """
    open_file = open

    def read(path: str) -> bytes:
        with open_file(path, "rb") as file:
            return file.read()

    def code_of(path: str) -> CodeType | None:
        if path in codes or not folder or not path.startswith(ROOT):
            return codes.get(path)
        try:
            return unpacked(read(os.path.join(folder, path.removeprefix(ROOT))))
        except OSError:
            return None

    def namesakes(name: str) -> list[str]:
        places = [place for place, _, names in os.walk(folder) if name in names] if folder else []
        stored = [ROOT + os.path.relpath(os.path.join(place, name), folder) for place in places]
        return [path for path in codes if os.path.basename(path) == name] + stored

    def find(name: str) -> CodeType | None:
        path = os.path.realpath(name)
        if not path.startswith(SCRATCH) or not os.path.isfile(path):
            return code_of(path)
        originals = (original for original in namesakes(os.path.basename(path)) if read(original) == read(path))
        return next(map(code_of, originals), None)

    return find


def replace_files(find: CodeFinder) -> None:
    read_code = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        return find(loader.get_filename(name)) or read_code(loader, name)

    SourceFileLoader.get_code = get_code
    # `runpy.run_path` uses no loader. A global of its module hides the built-in function from it alone.
    runpy.compile = lambda source, path, mode: find(os.fsdecode(path)) or compile(source, path, mode)


def set_up(settings: dict[str, Any], on_enter: Enter | None = None) -> CodeFinder:
    """Has the run's code take the place of its files. `on_enter` is called for each entry in this process."""
    codes = {ROOT + path: unpacked(code) for path, code in settings["code"].items()}
    report = reporter(settings["journal"])
    enter = entry_reporter(report, on_enter)
    if settings["mode"] == "traced":
        # Every function has a probe, so the test's own process takes the fastest way until it forks.
        setattr(builtins, switch.PROBE, on_enter or enter)
        os.register_at_fork(after_in_child=lambda: setattr(builtins, switch.PROBE, enter))
    if "watch" in settings:
        watch.install(settings["watch"], frozenset(codes), report)
    if settings["mode"] == "blind":
        codes = switch.connect(codes, settings["first"], enter)
    find = code_finder(codes, settings.get("codeFolder"))
    replace_files(find)
    return find
