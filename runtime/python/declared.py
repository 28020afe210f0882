"""Prints what a project's files declare: its packages, what they and its tests need, and pytest's settings.

It runs outside the sandbox, and runs none of the project's code. `src/languages/python/declared.ts` describes the
JSON that it reads and prints.
"""

import json
import re
import shlex
import sys
from pathlib import Path

from declared_choice import Usage, for_tests
from declared_files import Folder, Table, lookup
from declared_package import Package, name_in, requirement_file
from declared_workspace import Workspace
from pip._vendor.packaging.specifiers import InvalidSpecifier, SpecifierSet

MOST_PATCH_RELEASES = 30


def allowed_pythons(specifiers: list[str], versions: list[str]) -> list[str]:
    """A version such as 3.12 is allowed if any of its releases is."""
    # Older projects write `>=3.6.*`, which is no longer valid.
    valid = [re.sub(r"([<>]=?\s*[\d.]+)\.\*", r"\1", specifier) for specifier in specifiers]
    try:
        sets = [SpecifierSet(specifier) for specifier in valid or [""]]
    except InvalidSpecifier as error:
        sys.exit(f"requires-python: {error}")
    releases = range(MOST_PATCH_RELEASES)
    return [version for version in versions if any(f"{version}.{n}" in each for each in sets for n in releases)]


def pytest_settings(folder: Folder) -> Table:
    """From the first file that has any, in pytest's own order."""
    in_pyproject = lookup(folder.pyproject, "tool", "pytest")
    return (
        lookup(folder.toml("pytest.toml") or folder.toml(".pytest.toml"), "pytest")
        or lookup(folder.ini("pytest.ini") or folder.ini(".pytest.ini"), "pytest")
        or lookup(in_pyproject, "ini_options")
        or in_pyproject
        or lookup(folder.ini("tox.ini"), "pytest")
        or lookup(folder.setup_cfg, "tool:pytest")
    )


def words_of(settings: Table, key: str) -> list[str]:
    value = settings.get(key) or []
    try:
        return [str(word) for word in value] if isinstance(value, list) else shlex.split(str(value))
    except ValueError as error:
        sys.exit(f"pytest's {key}: {error}")


def import_root(package: Package) -> str:
    has_src = package.folder.inner("src") and not package.folder.find("src/__init__.py")
    return str(package.folder.path / ("src" if has_src else "."))


def declared(request: Table) -> Table:
    folder = Folder([Path(layer) for layer in request["layers"]])
    root = Package(folder, request["metadata"])
    usage = Usage(folder, request["production"], request["tests"])
    workspace = Workspace(root)
    required = workspace.needs_of(root, [])
    optional = workspace.expand(root, for_tests(root, usage))
    for member in workspace.members:
        optional += workspace.needs_of(member, []) + workspace.expand(member, for_tests(member, usage))
    optional = [each for each in optional if not usage.is_unused_tool(each)]
    frozen = [each for each in requirement_file(folder, "requirements.txt") if re.match(r"[\w.-]+==", each)]

    settings = pytest_settings(folder)
    preferred = re.search(r"^(?:cpython-)?(3\.\d+)", folder.text(".python-version"), re.MULTILINE)
    names_pytest = any(name_in(each).startswith("pytest") for each in required + optional)
    distributions = [package.distribution() for package in [root, *workspace.used.values()]]
    return {
        "name": root.field("name"),
        "distributions": list(filter(None, distributions)),
        "importRoots": [import_root(package) for package in workspace.used.values()],
        "hasBuild": bool(folder.find("setup.py") or "build-system" in folder.pyproject),
        "requiresPython": " or ".join(root.python_specifiers),
        "pythons": allowed_pythons(root.python_specifiers, request["pythons"]),
        "preferredPython": preferred and preferred[1],
        "required": list(dict.fromkeys(required)),
        "optional": list(dict.fromkeys(each for each in optional if each not in required)),
        "locked": root.locked() or frozen,
        "addopts": words_of(settings, "addopts"),
        "testPatterns": words_of(settings, "python_files"),
        "usesPytest": bool(settings) or names_pytest or usage.imports("pytest"),
    }


print(json.dumps(declared(json.load(sys.stdin))))
