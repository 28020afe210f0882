"""Translates Poetry's way of naming packages and versions into pip's."""

import re

from declared_files import Table

CLAUSE = re.compile(r"(\^|~=|~|[<>!=]=?)?\s*v?(\d[\w.*+!-]*)")


def upper_bound(operator: str, version: str) -> str:
    """A caret keeps the first number that is not 0, and a tilde the first two numbers."""
    numbers = [int(number) for number in re.match(r"\d+(\.\d+)*", version)[0].split(".")]
    if operator == "^":
        last = next((index for index, number in enumerate(numbers) if number), len(numbers) - 1)
    else:
        last = min(1, len(numbers) - 1)
    return ".".join(map(str, [*numbers[:last], numbers[last] + 1]))


def clauses(constraint: str) -> list[tuple[str, str]]:
    found = []
    for operator, version in CLAUSE.findall(constraint):
        if operator in ("^", "~"):
            found += [(">=", version), ("<", upper_bound(operator, version))]
        else:
            found.append(("==" if operator in ("", "=") else operator, version))
    return found


def alternatives(constraint: str) -> list[str]:
    """pip has no "or", so each alternative becomes a specifier of its own."""
    return [",".join(map("".join, clauses(part))) for part in re.split(r"\|\|?", constraint)]


def python_marker(constraint: str) -> str:
    def condition(operator: str, version: str) -> str:
        variable = "python_full_version" if version.count(".") > 1 else "python_version"
        return f'{variable} {operator} "{version}"'

    parts = [" and ".join(condition(*each) for each in clauses(part)) for part in re.split(r"\|\|?", constraint)]
    return " or ".join(f"({part})" for part in parts) if all(parts) else ""


def requirement(name: str, details: Table) -> str:
    extras = f"[{','.join(details['extras'])}]" if details.get("extras") else ""
    if "path" in details:
        return f"./{details['path']}{extras}"
    address = details.get("git") or details.get("url")
    if address:
        return f"{name} @ {address}"
    specifier = alternatives(str(details.get("version", "")))
    platform = f'sys_platform == "{details["platform"]}"' if "platform" in details else ""
    markers = [details.get("markers"), python_marker(details.get("python", "")), platform]
    marker = " and ".join(f"({each})" for each in markers if each)
    return name + extras + (specifier[0] if len(specifier) == 1 else "") + (f"; {marker}" if marker else "")


def requirements(table: Table, optional: bool = False) -> list[str]:
    """Reads a table of dependencies. It gives those that only an extra installs, or the others."""
    found = []
    for name, value in table.items():
        for each in value if isinstance(value, list) else [value]:
            details = each if isinstance(each, dict) else {"version": each}
            if name != "python" and details.get("optional", False) == optional:
                found.append(requirement(name, details))
    return found
