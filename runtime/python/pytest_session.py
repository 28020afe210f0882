"""Sets pytest up for one run. `run` is the `Run` of `pytest_server.py`."""

import contextlib
import importlib
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest
from _pytest.assertion import install_importhook
from loading import ROOT
from pytest_recorder import Recorder
from pytest_shortcuts import list_only, skip_plugins_without_fixtures
from pytest_unittest import LoadTests
from supervisor import Json

if TYPE_CHECKING:
    from pytest_server import Run

# The first makes the project's `addopts` those that are on the command line.
OPTIONS = ["-o", "addopts=", "-o", "console_output_style=classic", "-s", "-qqq"]
OPTIONS += ["--rootdir", ROOT, "--tb=native", "--no-summary", "--continue-on-collection-errors", "--assert=plain"]
# One adds coverage and linters to every run, and the other prints a summary of its own.
OPTIONS += ["-p", "no:enabler", "-p", "no:pretty"]
# The project's folder cannot be written.
CACHE_OPTIONS = ["-o", "cache_dir=/tmp/.pytest_cache"]
# By a plugin's name, the options with which its tests give the same result each time.
STEADY_OPTIONS = {"randomly": ["--randomly-seed=0", "--randomly-dont-reorganize"], "benchmark": ["--benchmark-disable"]}
SETTINGS_FILES = ["pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"]

# pytest imports these only once it runs, which would be in each fork.
for late in ("pdb", "faulthandler", "readline"):
    with contextlib.suppress(ImportError):
        importlib.import_module(late)


class NeedsOwnSettings(BaseException):
    """The test file has settings nearer to it than those that were read before the fork."""


def has_own_settings(path: str) -> bool:
    folder = os.path.dirname(path)
    if not folder:
        return False
    return any(os.path.isfile(os.path.join(ROOT, folder, name)) for name in SETTINGS_FILES) or has_own_settings(folder)


def steady_hypothesis() -> None:
    """A profile that the project loads takes from this one what it does not set."""
    hypothesis = importlib.import_module("hypothesis")
    slowness = [hypothesis.HealthCheck.too_slow]
    hypothesis.settings.register_profile(
        "default", derandomize=True, deadline=None, database=None, suppress_health_check=slowness
    )
    hypothesis.settings.load_profile("default")


class Starter:
    """A plugin that forks just before the project's code is first needed, and gives pytest the request's files."""

    def __init__(self, run: "Run", recorder: Recorder, addopts: list[str]) -> None:
        self.run = run
        self.recorder = recorder
        self.addopts = addopts

    def fork(self, config: "pytest.Config", args: list[str]) -> None:
        self.run.begin()
        if any(map(has_own_settings, self.run.files)):
            raise NeedsOwnSettings
        args += ["--", *self.run.files]
        config.known_args_namespace.file_or_dir = self.run.files

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: "pytest.Config", args: list[str], parser: "pytest.Parser"
    ) -> Iterator[None]:
        plugins = early_config.pluginmanager
        for name in filter(plugins.hasplugin, STEADY_OPTIONS):
            args[0:0] = STEADY_OPTIONS[name]
        if plugins.hasplugin("hypothesispytest"):
            steady_hypothesis()
        if not self.run.process:
            self.fork(early_config, args)
        self.recorder.begin(self.run.files, self.run.only)
        list_only([ROOT + file for file in self.run.files])
        # Some plugins rewrite code of their own, and need the state that this sets up.
        hook = install_importhook(early_config)
        # Only a failure that somebody will read is worth the time that pytest takes to rewrite assertions.
        if self.run.explain:
            plugins.rewrite_hook = hook
            args.insert(args.index("--"), "--assert=rewrite")
        else:
            sys.meta_path.remove(hook)
        outcome = yield
        if self.addopts and not outcome.excinfo:
            # Left out are the options of plugins that are not installed, and paths, since the request names the files.
            known, unknown = parser.parse_known_and_unknown_args(self.addopts)
            for word in [*unknown, *known.file_or_dir]:
                args.remove(word)

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: "pytest.Config") -> None:
        # They write down what a later run might want, and no run finds the files of another.
        for name in ("lfplugin", "nfplugin"):
            if config.pluginmanager.hasplugin(name):
                config.pluginmanager.unregister(name=name)


def run_pytest(run: "Run", settings: Json, own_options: list[str]) -> Json | None:
    """Returns the run's record, if its tests have come to their end."""
    skip_plugins_without_fixtures()
    sys.argv[1:] = own_options
    has_cache = not any(word.endswith("no:cacheprovider") for word in own_options)
    options = [*settings["addopts"], *OPTIONS, *(CACHE_OPTIONS if has_cache else []), *own_options]

    def attempt() -> Json | None:
        recorder = Recorder(run.recent)
        plugins = [recorder, Starter(run, recorder, settings["addopts"])]
        if settings["usesUnittest"]:
            plugins.append(LoadTests())
        files = ["--", *run.files] if run.process else []
        pytest.main([*options, *files], plugins=plugins)
        return recorder.record()

    try:
        return attempt()
    except NeedsOwnSettings:
        pass
    return attempt()
