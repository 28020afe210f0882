"""Finds the other files in which a test file's tests may be written, as shared tests are.

A failure's stack does not tell, since it can be cut short or start in a callback. So this follows the file's imports.
"""

import functools
import os
import re

ROOT = "/project/"
RELATIVE_IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["'](\.[^"'\n]*)["']""")
DECLARATION = re.compile(r"(?<![.\w$])(?<!function )(describe|it|specify|test)(\.\w+)*\(")
EXTENSIONS = [".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"]


@functools.cache
def text_of(path: str) -> str:
    try:
        with open(path, errors="replace") as file:
            return file.read()
    except OSError:
        return ""


@functools.cache
def imports_of(path: str) -> list[str]:
    found = []
    for specifier in RELATIVE_IMPORT.findall(text_of(path)):
        # TypeScript names a file by the extension that it has once it is compiled.
        stem = re.sub(r"\.[cm]?[jt]sx?$", "", os.path.normpath(os.path.join(os.path.dirname(path), specifier)))
        candidates = [start + extension for start in (stem, f"{stem}/index") for extension in EXTENSIONS]
        found += [each for each in candidates if each.startswith(ROOT) and os.path.isfile(each)]
    return found


@functools.cache
def declaring_files(test_file: str) -> list[str]:
    reached = {ROOT + test_file}
    waiting = [*reached]
    while waiting:
        new = set(imports_of(waiting.pop())) - reached
        reached |= new
        waiting += new
    others = reached - {ROOT + test_file}
    return sorted(path.removeprefix(ROOT) for path in others if DECLARATION.search(text_of(path)))
