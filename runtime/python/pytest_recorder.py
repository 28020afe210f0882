"""Takes the result of each test from pytest's reports."""

import contextlib
import inspect
import os
import sys
import traceback
from collections.abc import Iterator

import pytest
from loading import ROOT
from supervisor import Json

TEXT_LENGTH = 4000


def in_project(path: object) -> str:
    return os.path.relpath(str(path), ROOT)


def file_of(node: "pytest.Collector | pytest.Item") -> str:
    """pytest 6 has only `fspath`."""
    return in_project(getattr(node, "path", None) or node.fspath)


def describe(error: BaseException, loading: bool = False) -> Json:
    # `extract_tb` also reads columns, and fails on the frames that some plugins make up.
    summary = traceback.StackSummary.extract(traceback.walk_tb(error.__traceback__))
    frames = [frame for frame in summary if frame.filename.startswith(ROOT)]
    try:
        message = str(error)
    except Exception:
        message = ""
    if not message and frames and isinstance(error, AssertionError):
        # Without pytest's rewriting, a plain `assert` says nothing.
        message = frames[-1].line or ""
    stack = "".join(traceback.format_list(frames[-20:]))
    return {"type": type(error).__name__, "message": message[:TEXT_LENGTH], "stack": stack, "loading": loading}


class Recorder:
    def __init__(self, recent: dict[int, None]) -> None:
        self.files: list[str] = []
        self.only: str | None = None
        self.tests: list[Json] = []
        self.skipped = 0
        self.finished = False
        self.error: BaseException | None = None
        # A probe adds to `recent`, and both keep the order of first entry.
        self.recent = recent
        self.entered: dict[int, None] = {}

    def begin(self, files: list[str], only: str | None) -> None:
        self.files = files
        self.only = only

    def record(self) -> Json | None:
        self.take_entered()
        return {"tests": self.tests, "skipped": self.skipped, "entered": list(self.entered)} if self.finished else None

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
            file = file_of(node)
            for failed in [file] if file in self.files else self.files:
                self.fail_to_load(failed, error.__cause__ or error)

    def pytest_deselected(self, items: list["pytest.Item"]) -> None:
        """A test that the project's options leave out may expose a bug, as a skipped one may."""
        self.skipped += len(items)

    def pytest_collection_modifyitems(self, items: list["pytest.Item"]) -> None:
        if self.only is not None:
            items[:] = [item for item in items if item.nodeid.partition("::")[2] == self.only]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: "pytest.Item") -> Iterator[None]:
        self.take_entered()
        self.test: Json = {"file": file_of(item), "name": item.nodeid.partition("::")[2], "declaredIn": []}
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
        # Nobody reads pytest's own traceback, and it takes longer to write than a small test takes to run.
        limit = vars(sys).get("tracebacklimit")
        sys.tracebacklimit = 0
        yield
        del sys.tracebacklimit
        if limit is not None:
            sys.tracebacklimit = limit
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
