"""Prepares as much of a run of pytest as it can without the project's code, and forks for each request.

That is usually all up to the first `conftest.py`. If pytest or a plugin imports the project, each fork does more.
"""

import contextlib
import gc
import importlib
import json
import os
import site
import sys
import threading
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import NoReturn

from loading import ROOT, set_up
from plain_asserts import code_of_test
from supervisor import RECORD, REQUEST, Json, fork_for_each_request, read_line, write_reply

RUNTIME = "/runtime/python"
IMPORT_PATH = "/installed/import-path"
# How much is done before the fork. The variable is set only when this process has started itself again.
PREPARED = "BRANCHMARK_PREPARED"
CONFIGURATION, IMPORTS, NOTHING = "configuration", "imports", "nothing"

read_code = SourceFileLoader.get_code
# The project's files as they are on disk. Nothing can write their bytecode there, so it is kept for later forks.
compiled: dict[str, CodeType] = {}


def start_again(prepared: str) -> NoReturn:
    os.execve(sys.executable, sys.orig_argv, {**os.environ, PREPARED: prepared, "PYTHONPATH": ""})


def get_code_before_fork(loader: SourceFileLoader, name: str) -> CodeType | None:
    """A run may have other code in the place of the project's files, so none of them may be loaded yet."""
    if loader.get_filename(name).startswith(ROOT):
        start_again(IMPORTS)
    return read_code(loader, name)


def use_compiled() -> list[str]:
    """The list that is returned gains each of the project's files that is loaded as it is on disk."""
    read: list[str] = []

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = os.path.realpath(loader.get_filename(name))
        if not path.startswith(ROOT):
            return read_code(loader, name)
        read.append(path)
        return compiled.get(path) or code_of_test(path) or read_code(loader, name)

    SourceFileLoader.get_code = get_code
    return read


def keep_compiled(record: Json) -> None:
    with contextlib.suppress(Exception):
        for path in record["read"]:
            if path not in compiled:
                compiled[path] = code_of_test(path) or read_code(SourceFileLoader("", path), "")


def import_plugins() -> ModuleType:
    """This folder's modules must not stand in for the project's own, so they are importable only meanwhile."""
    importlib.import_module("pytest")
    sys.path.insert(0, RUNTIME)
    plugins = importlib.import_module("pytest_session")
    sys.path.remove(RUNTIME)
    for name, module in list(sys.modules.items()):
        if (vars(module).get("__file__") or "").startswith(RUNTIME):
            del sys.modules[name]
    return plugins


def add_packages() -> None:
    sys.path.remove(RUNTIME)
    site.addsitedir("/packages")


class Run:
    """The request of one fork. It keeps nothing that says which twin runs."""

    def __init__(self) -> None:
        self.has_served = False
        # The fork's id, in a fork.
        self.process: int | None = None
        self.files: list[str] = []
        self.only: str | None = None
        self.explain = False
        # A probe adds to this, which keeps the order of first entry.
        self.recent: dict[int, None] = {}

    def begin(self) -> None:
        """Serves requests, and returns in each fork. A fork that calls it again goes straight on."""
        if self.process:
            return
        # A fork would lack the thread, and the files are removed after each run.
        if SourceFileLoader.get_code is get_code_before_fork and (threading.active_count() > 1 or os.listdir("/tmp")):
            start_again(IMPORTS)
        flush_output()
        gc.freeze()
        gc.enable()
        self.has_served = True
        fork_for_each_request(afterwards=keep_compiled)
        self.process = os.getpid()
        request = json.loads(read_line(REQUEST))
        os.close(REQUEST)
        self.files, self.only, self.explain = request["files"], request.get("only"), request["explain"]
        self.token = request["token"]
        self.read = use_compiled()
        set_up(request, self.recent.setdefault)

    def end(self, record: Json | None) -> None:
        flush_output()
        if record and os.getpid() == self.process:
            write_reply(RECORD, self.token, {**record, "read": self.read})


def flush_output() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(ValueError):
            stream.flush()


def prepare_and_run(run: Run, imported: Callable[[], None]) -> None:
    prepared = os.environ.pop(PREPARED, CONFIGURATION)
    add_packages()
    plugins = None if prepared == NOTHING else import_plugins()
    imported()

    with open(IMPORT_PATH) as file:
        os.environ["PYTHONPATH"] = file.read()
    sys.path[0:0] = os.environ["PYTHONPATH"].split(":")[:-1]
    if prepared == CONFIGURATION:
        SourceFileLoader.get_code = get_code_before_fork
    else:
        run.begin()
    record = (plugins or import_plugins()).run_pytest(run, json.loads(sys.argv[1]), sys.argv[2:])
    if not run.has_served:
        # pytest has stopped at its settings. In a fork, what it says of them becomes the run's output.
        start_again(IMPORTS)
    run.end(record)


def main(imported: Callable[[], None]) -> None:
    """`imported` is called once the imports that come before the project's code are done."""
    is_first_start = PREPARED not in os.environ
    run = Run()
    try:
        prepare_and_run(run, imported)
    except Exception:
        # pytest may need a module that only the project has.
        if is_first_start and not run.has_served:
            start_again(NOTHING)
        sys.excepthook(*sys.exc_info())
        sys.exit(1)
    finally:
        if run.process:
            os._exit(1)
