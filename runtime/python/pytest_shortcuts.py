"""Spares pytest work whose result is known. It has no hooks for that, so a version that differs takes the long way."""

import os
import sys
from collections.abc import Callable, Iterable
from types import FunctionType, ModuleType

from _pytest.fixtures import FixtureManager


def list_only(files: list[str]) -> None:
    """To find one file, pytest makes a node for every entry of each folder above it."""
    wanted = set()
    for path in files:
        while path != "/":
            wanted.add(path)
            path = os.path.dirname(path)

    def filtered(scandir: Callable[..., Iterable[os.DirEntry]]) -> Callable[..., Iterable[os.DirEntry]]:
        def list_wanted(folder: os.PathLike, *rest: object) -> Iterable[os.DirEntry]:
            # A test may start pytest itself, in a folder of its own.
            if os.fspath(folder) not in wanted:
                return scandir(folder, *rest)
            with os.scandir(folder) as entries:
                return [entry for entry in entries if entry.path in wanted]

        return list_wanted

    for module in (sys.modules.get("_pytest.main"), sys.modules.get("_pytest.python")):
        if hasattr(module, "scandir"):
            module.scandir = filtered(module.scandir)


def may_be_fixture(member: object) -> bool:
    """Before pytest 8.4 a fixture was a function with a mark, and now it has a class of its own."""
    if type(member) is FunctionType:
        return "_pytestfixturefunction" in vars(member)
    return "Fixture" in type(member).__name__


def has_no_fixture(holder: object) -> bool:
    """True only for a module or an object of pytest's own or of ours."""
    is_module = type(holder) is ModuleType
    name = holder.__name__ if is_module else type(holder).__module__
    is_known = name.startswith("_pytest.") or name in ("pytest_recorder", "pytest_session")
    owners = [holder] if is_module else type(holder).__mro__
    return is_known and not any(may_be_fixture(member) for owner in owners for member in vars(owner).values())


def skip_plugins_without_fixtures() -> None:
    """pytest looks closely at every attribute of its forty plugins, and most have no fixture."""
    parse = FixtureManager.parsefactories

    def parse_if_needed(manager: FixtureManager, *arguments: object, **named: object) -> None:
        holder = named.get("holder", arguments[0] if arguments else None)
        is_plugin = manager.config.pluginmanager.is_registered(holder)
        if not (is_plugin and has_no_fixture(holder)):
            parse(manager, *arguments, **named)

    FixtureManager.parsefactories = parse_if_needed
