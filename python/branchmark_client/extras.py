import re
from importlib.metadata import PackageNotFoundError, version

# Each extra's library, and the oldest version that the adapter was tested with.
# What a library does with a missing reward is not part of its API, and an older one may count it as 0.
EXTRAS = {"trl": ("trl", "1.21"), "verifiers": ("verifiers", "0.4"), "inspect": ("inspect-ai", "0.3.299")}


def require_extra(extra: str) -> None:
    library, oldest = EXTRAS[extra]
    advice = f'In a clone of Branchmark, run: pip install "./python[{extra}]"'
    # This is never a ModuleNotFoundError, since verifiers puts its own message in the place of that.
    try:
        installed = version(library)
    except PackageNotFoundError:
        raise ImportError(f"This adapter needs {library}, which is not installed. {advice}") from None
    if _numbers(installed) < _numbers(oldest):
        raise ImportError(f"This adapter needs {library} {oldest} or later, and found {installed}. {advice}")


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]
