"""Chooses, among all the lists of a package, the requirements that its tests need."""

import re

from declared_files import Folder, normal_name
from declared_package import Lists, Package, name_in, requirement_file

FOR_TESTS = re.compile(r"(unit-?|py)?test(s|ing)?")
FOR_DEVELOPERS = re.compile(r"dev|devel|develop|development|ci|local")
# An extra with such a name is no feature of the package.
NO_FEATURE = re.compile(r".*\b(all|full|complete|dev\w*|doc|docs|lint\w*|typ(es|ing)|bench\w*|examples?)\b.*")
# Programs that developers run on a project. Tests seldom need one, and each brings many packages with it.
TOOLS = re.compile(
    r"""(sphinx|mkdocs|flake8|pylint|tox|pre-commit|types|myst|jupyter|towncrier|mypy|pyright|hatch|poetry).*
    |.*-(stubs|theme|themes)|pytest-(flake8|mypy|ruff|black|pylint|isort|checkdocs|enabler|sugar|watch)
    |ruff|black|isort|yapf|autopep8|autoflake|pyflakes|pycodestyle|pydocstyle|pyupgrade|bandit|codespell|doc8|furo
    |pdoc3?|ty|pyrefly|nox|prek|twine|build|wheel|flit|pip|pip-tools|uv|bump2?version|bump-my-version|check-manifest
    |coveralls|codecov|diff-cover|ipython|ipdb|ipykernel|notebook""",
    re.VERBOSE,
)
# The modules of packages whose names do not show them.
MODULES = {
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "pillow": "pil",
    "protobuf": "google.protobuf",
    "pycryptodome": "crypto",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
}
IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w[\w.]*)[ \t]+import[ \t(]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)
IMPORT_BY_NAME = re.compile(r"""(?:importorskip|import_module|find_spec|__import__)\(\s*["']([\w.]+)""")
REQUIREMENT_FILES = ["*requirements*.txt", "requirements/*.txt", "test*/*requirements*.txt"]


def squeezed(name: str) -> str:
    return re.sub(r"[-_.]", "", name).lower()


class Usage:
    """What the project's code imports, and what its tests quote, as they do a program's name."""

    def __init__(self, folder: Folder, production: list[str], tests: list[str]) -> None:
        def text_under(roots: list[str]) -> str:
            paths = [path for root in roots for path in [root, *folder.glob(f"{root}/**/*.py")]]
            return "\n".join(folder.text(path) for path in paths if path.endswith(".py"))

        self.test_text = text_under([*tests, "conftest.py"])
        text = f"{text_under(production)}\n{self.test_text}"
        modules = IMPORT_BY_NAME.findall(text)
        for package, member, plain in IMPORT.findall(text):
            names = [part.split()[0] for part in re.findall(r"\w[^,]*", plain)]
            modules += [f"{package}.{member}"] if package else names
        steps = [module.split(".") for module in set(modules)]
        self.imported = {squeezed("".join(parts[:end])) for parts in steps for end in range(1, len(parts) + 1)}
        self.quoted = set(re.findall(r"""["']([\w-]+)["']""", self.test_text))

    def imports(self, requirement: str) -> bool:
        name = name_in(requirement)
        bare = re.sub(r"^(python-|py)|-(python|py|binary)$", "", name)
        return any(squeezed(each) in self.imported for each in (name, bare, MODULES.get(name, name)) if each)

    def is_unused_tool(self, requirement: str) -> bool:
        name = name_in(requirement)
        return bool(TOOLS.fullmatch(name)) and not self.imports(requirement) and name not in self.quoted


def file_lists(folder: Folder) -> Lists:
    """The requirements files by their purpose, as "dev" for `requirements-dev.txt`. The main one has the empty name."""
    lists: Lists = {}
    for path in [path for pattern in REQUIREMENT_FILES for path in folder.glob(pattern)]:
        words = re.findall(r"[a-z0-9]+", path.lower().removesuffix(".txt"))
        purpose = "-".join(dict.fromkeys(word for word in words if word not in ("requirements", "base", "common")))
        lists.setdefault(normal_name(purpose), requirement_file(folder, path))
    return lists


def named(lists: Lists, pattern: re.Pattern[str]) -> list[str]:
    return [each for name, found in lists.items() if pattern.fullmatch(name) for each in found]


def for_tests(package: Package, usage: Usage) -> list[str]:
    """The project's list for tests, or else for developers, with all else that it declares and imports."""
    files = file_lists(package.folder)
    tox_always, tox_sometimes = package.tox_requirements()
    chosen = (
        named(package.groups, FOR_TESTS) + named(package.extras, FOR_TESTS)
        or named(files, FOR_TESTS) + [each for each in tox_always if not usage.is_unused_tool(each)]
    )
    for_developers = [named(lists, FOR_DEVELOPERS) for lists in (package.groups, package.extras, files)]
    if not chosen:
        chosen = next(filter(None, for_developers), [])
    if not package.dependencies:
        chosen = chosen + files.get("", [])
    for name, found in package.extras.items():
        if not NO_FEATURE.fullmatch(name) and any(map(usage.imports, found)):
            chosen = chosen + found

    names = set(map(name_in, chosen + package.dependencies))
    others = [*package.groups.values(), *package.extras.values(), *files.values(), tox_always, tox_sometimes]
    plugins = [each for found in for_developers for each in found if name_in(each).startswith("pytest")]
    for requirement in [each for found in others for each in found if usage.imports(each)] + plugins:
        if name_in(requirement) not in names:
            names.add(name_in(requirement))
            chosen = [*chosen, requirement]
    return chosen
