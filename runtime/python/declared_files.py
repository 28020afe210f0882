"""Reads the files in which a project declares things. None of the project's code is run."""

import configparser
import functools
import re
import sys
from pathlib import Path
from typing import Any

try:
    import tomllib
except ImportError:
    from pip._vendor import tomli as tomllib

Table = dict[str, Any]


def normal_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def lookup(table: Table, *keys: str) -> Table:
    """The table under these keys. It is empty if there is none."""
    for key in keys:
        found = table.get(key)
        table = found if isinstance(found, dict) else {}
    return table


def listed(value: object) -> list[Any]:
    """A setting that is a list, or a text with an item on each line."""
    if isinstance(value, str):
        return [line.strip() for line in value.splitlines() if line.strip()]
    return value if isinstance(value, list) else []


class Folder:
    """A folder of the project. `layers` are the trees that make the project up, and the first with a file counts."""

    def __init__(self, layers: list[Path], path: Path = Path(".")) -> None:
        self.layers = [layer.resolve() for layer in layers]
        self.path = path

    def find(self, name: str) -> Path | None:
        """This runs outside the sandbox, so neither a path nor a link may lead out of the project."""
        for layer in self.layers:
            found = (layer / self.path / name).resolve()
            if found.is_relative_to(layer) and found.exists():
                return found
        return None

    def inner(self, name: str) -> "Folder | None":
        found = self.find(name)
        if not found or not found.is_dir():
            return None
        layer = next(layer for layer in self.layers if found.is_relative_to(layer))
        return Folder(self.layers, found.relative_to(layer))

    def glob(self, pattern: str) -> list[str]:
        tops = [layer / self.path for layer in self.layers]
        return sorted({str(path.relative_to(top)) for top in tops for path in top.glob(pattern)})

    def text(self, name: str) -> str:
        found = self.find(name)
        if not found or not found.is_file():
            return ""
        data = found.read_bytes()
        # PowerShell saves the output of `pip freeze` as UTF-16.
        encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        return data.decode(encoding, "replace").replace("\r\n", "\n")

    def toml(self, name: str) -> Table:
        try:
            return tomllib.loads(self.text(name))
        except tomllib.TOMLDecodeError as error:
            sys.exit(f"{self.path / name}: {error}")

    def ini(self, name: str) -> Table:
        parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
        parser.optionxform = str
        try:
            parser.read_string(self.text(name), str(self.path / name))
        except configparser.Error as error:
            sys.exit(str(error))
        return {section: dict(parser[section]) for section in parser.sections()}

    @functools.cached_property
    def pyproject(self) -> Table:
        return self.toml("pyproject.toml")

    @functools.cached_property
    def setup_cfg(self) -> Table:
        return self.ini("setup.cfg")
