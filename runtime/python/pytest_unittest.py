"""Collects the tests that a module adds through unittest's `load_tests`, such as doctests. pytest passes over those."""

import collections
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    import unittest


def cases_in(test: "unittest.TestSuite | unittest.TestCase") -> Iterator["unittest.TestCase"]:
    if hasattr(test, "id"):
        yield test
    else:
        for inner in test:
            yield from cases_in(inner)


def as_function(case: "unittest.TestCase") -> Callable[[], None]:
    import unittest

    errors: list[BaseException] = []

    class Result(unittest.TestResult):
        def addError(self, _: object, info: tuple) -> None:
            errors.append(info[1])

        addFailure = addError

        def addSubTest(self, test: object, _: object, info: tuple | None) -> None:
            if info:
                self.addError(test, info)

    def run_case() -> None:
        # A suite also sets up the case's class and module.
        result = unittest.TestSuite([case]).run(Result())
        if errors:
            raise errors[0]
        if result.skipped:
            pytest.skip(result.skipped[0][1])

    return run_case


class LoadTests:
    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: "pytest.Collector", name: str, obj: object) -> list | None:
        if name != "load_tests" or not isinstance(collector, pytest.Module):
            return None
        import unittest

        loader = unittest.TestLoader()
        classes = [member for member in vars(collector.obj).values() if isinstance(member, type)]
        usual = [loader.loadTestsFromTestCase(each) for each in classes if issubclass(each, unittest.TestCase)]
        # pytest collects these itself.
        collected = {case.id() for suite in usual for case in cases_in(suite)}
        added = [case for case in cases_in(obj(loader, unittest.TestSuite(usual), None)) if case.id() not in collected]
        counts = collections.Counter()
        items = []
        for case in added:
            counts[case.id()] += 1
            title = f"load_tests[{case.id()}-{counts[case.id()]}]"
            items.append(pytest.Function.from_parent(collector, name=title, callobj=as_function(case)))
        return items
