"""Imports pytest once, and runs each request's tests in a fork. Its arguments are pytest's own."""

import contextlib
import importlib
import inspect
import json
import os
import site
import sys
import traceback
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType

from loading import ROOT, set_up
from supervisor import RECORD, REQUEST, Json, read_line, serve, write_reply

TEXT_LENGTH = 4000
OPTIONS = ["-p", "no:cacheprovider", "-o", "addopts=", "-o", "console_output_style=classic", "-s", "-qqq"]
OPTIONS += ["--rootdir", ROOT, "--tb=native", "--no-summary", "--continue-on-collection-errors"]

site.addsitedir("/packages")
pytest = importlib.import_module("pytest")
for plugin in importlib.import_module("_pytest.config").default_plugins:
    importlib.import_module(f"_pytest.{plugin}")
importlib.import_module("pdb")

read_code = SourceFileLoader.get_code
# The project's files as they are on disk. Nothing can write their bytecode there, so it is kept for later forks.
compiled: dict[str, CodeType] = {}


def in_project(path: object) -> str:
    return os.path.relpath(str(path), ROOT)


def describe(error: BaseException, loading: bool = False) -> Json:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(ROOT)]
    try:
        message = str(error)
    except Exception:
        message = ""
    stack = "".join(traceback.format_list(frames[-20:]))
    return {"type": type(error).__name__, "message": message[:TEXT_LENGTH], "stack": stack, "loading": loading}


class Recorder:
    """A plugin that takes results from pytest's reports."""

    def __init__(self, request: Json) -> None:
        self.files: list[str] = request["files"]
        self.only: str | None = request.get("only")
        self.tests: list[Json] = []
        self.skipped = 0
        self.finished = False
        self.error: BaseException | None = None
        # A probe adds to `recent`, and both keep the order of first entry.
        self.recent: dict[int, None] = {}
        self.entered: dict[int, None] = {}

    def take_entered(self) -> list[int]:
        recent = list(self.recent)
        self.recent.clear()
        self.entered.update(dict.fromkeys(recent))
        return recent

    def fail_to_load(self, file: str, error: BaseException) -> None:
        failure = describe(error, loading=True)
        self.tests.append({"file": file, "name": file, "entered": [], "declaredIn": [], "failure": failure})

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Iterator[None]:
        outcome = yield
        if outcome.excinfo:
            self.finished = True
            for file in self.files:
                self.fail_to_load(file, outcome.excinfo[1].__cause__ or outcome.excinfo[1])

    def pytest_collectreport(self, report: "pytest.CollectReport") -> None:
        self.skipped += report.skipped

    def pytest_exception_interact(self, node: "pytest.Collector", call: "pytest.CallInfo", report: object) -> None:
        if isinstance(report, pytest.CollectReport):
            error = call.excinfo.value
            file = in_project(node.path)
            for failed in [file] if file in self.files else self.files:
                self.fail_to_load(failed, error.__cause__ or error)

    def pytest_collection_modifyitems(self, items: list["pytest.Item"]) -> None:
        if self.only is not None:
            items[:] = [item for item in items if item.nodeid.partition("::")[2] == self.only]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: "pytest.Item") -> Iterator[None]:
        self.take_entered()
        self.test: Json = {"file": in_project(item.path), "name": item.nodeid.partition("::")[2], "declaredIn": []}
        self.passed = False
        yield
        self.test["entered"] = self.take_entered()
        if "failure" in self.test:
            with contextlib.suppress(AttributeError, TypeError):
                home = inspect.getfile(inspect.unwrap(item.function))
                self.test["declaredIn"] = [in_project(home)] if home.startswith(ROOT) else []
        if self.passed or "failure" in self.test:
            self.tests.append(self.test)
        else:
            self.skipped += 1

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: "pytest.CallInfo") -> Iterator[None]:
        yield
        self.error = call.excinfo.value if call.excinfo else None

    def pytest_runtest_logreport(self, report: "pytest.TestReport") -> None:
        self.passed |= report.passed and report.when == "call"
        if report.failed:
            self.test.setdefault("failure", describe(self.error or AssertionError(report.longreprtext)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        return "", "", ""

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: "pytest.Session") -> Iterator[None]:
        outcome = yield
        self.finished = not outcome.excinfo or bool(session.shouldfail)


def use_compiled() -> list[str]:
    """The list that is returned gains each of the project's files that is loaded as it is on disk."""
    read: list[str] = []

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = os.path.realpath(loader.get_filename(name))
        if path.startswith(ROOT):
            read.append(path)
        return compiled.get(path) or read_code(loader, name)

    SourceFileLoader.get_code = get_code
    return read


def run() -> None:
    request = json.loads(read_line(REQUEST))
    os.close(REQUEST)
    recorder = Recorder(request)
    read = use_compiled()
    set_up(request, recorder.recent.setdefault)
    # Only a failure that somebody will read is worth the time that pytest takes to rewrite assertions.
    token, style = request["token"], "rewrite" if request["explain"] else "plain"
    del request
    process = os.getpid()
    pytest.main([*OPTIONS, f"--assert={style}", *sys.argv[1:], "--", *recorder.files], plugins=[recorder])
    recorder.take_entered()
    for stream in (sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(ValueError):
            stream.flush()
    if recorder.finished and os.getpid() == process:
        record = {"tests": recorder.tests, "skipped": recorder.skipped, "entered": list(recorder.entered), "read": read}
        write_reply(RECORD, token, record)


def keep_compiled(record: Json) -> None:
    with contextlib.suppress(Exception):
        for path in record["read"]:
            if path not in compiled:
                compiled[path] = read_code(SourceFileLoader("", path), "")


# This folder's modules must not stand in for the project's own.
os.environ["PYTHONPATH"] = os.environ.pop("IMPORT_PATH")
sys.path[0:1] = os.environ["PYTHONPATH"].split(":")[:-1]
for name, module in list(sys.modules.items()):
    if name != "__main__" and (getattr(module, "__file__", None) or "").startswith("/runtime/"):
        del sys.modules[name]
# A process that `multiprocessing` spawns would run the main module's file again.
del __file__
serve(run, afterwards=keep_compiled)
