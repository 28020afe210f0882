"""One package of the project, as its files declare it: its name, and its lists of requirements."""

import email
import functools
import json
import posixpath
import re

import declared_poetry as poetry
from declared_files import Folder, Table, listed, lookup, normal_name

Lists = dict[str, list[str]]

EXTRA_MARKER = re.compile(r"""(\s+and\s+)?\bextra\s*==\s*["']([^"']+)["']""")
INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(\S+)")
EDITABLE = re.compile(r"^(-e|--editable)[\s=]*")
# Such as `py311: pytest`, which counts only for some of tox's environments.
TOX_CONDITION = re.compile(r"^[\w{}!,.\s-]+:\s+")


def name_in(requirement: str) -> str:
    return normal_name(re.match(r"\s*(\w[\w.-]*)?", requirement)[1] or "")


def requirement_lines(folder: Folder, lines: list[str], within: str = ".", seen: tuple[str, ...] = ()) -> list[str]:
    """Reads the lines of a requirements file that lies in `within`, and the files that they include."""
    found = []
    for line in lines:
        line = EDITABLE.sub("", re.sub(r"(^|\s)#.*", "", line).strip())
        included = INCLUDE.match(line)
        if included:
            found += requirement_file(folder, posixpath.normpath(posixpath.join(within, included[1])), seen)
        elif line and not line.startswith("-"):
            found.append(re.sub(r"\s+--.*", "", line))
    return found


def requirement_file(folder: Folder, path: str, seen: tuple[str, ...] = ()) -> list[str]:
    lines = [] if path in seen else folder.text(path).replace("\\\n", " ").splitlines()
    return requirement_lines(folder, lines, posixpath.dirname(path), (*seen, path))


def texts(value: object) -> list[str]:
    return [item for item in listed(value) if isinstance(item, str)]


class Package:
    """`metadata` is what the package's build wrote, if it has been built. Only that shows what `setup.py` declares."""

    def __init__(self, folder: Folder, metadata: str = "") -> None:
        self.folder = folder
        self.built = email.message_from_string(metadata or folder.text("PKG-INFO"))
        self.project = lookup(folder.pyproject, "project")
        self.tool = lookup(folder.pyproject, "tool")
        self.poetry = lookup(self.tool, "poetry")
        self.options = lookup(folder.setup_cfg, "options")

    def field(self, key: str) -> str:
        tables = [self.project, self.poetry, lookup(self.folder.setup_cfg, "metadata")]
        return str(self.built[key] or next((table[key] for table in tables if key in table), ""))

    @property
    def python_specifiers(self) -> list[str]:
        """A version of Python will do if it meets any one of these."""
        own = self.project.get("requires-python") or self.built["Requires-Python"]
        if not own and "python" in lookup(self.poetry, "dependencies"):
            return poetry.alternatives(str(self.poetry["dependencies"]["python"]))
        # A `setup.py` for a later Python may not run on this one, so it is searched as text too.
        in_script = re.search(r"""python_requires\s*=\s*["']([<>=~!][^"'{%]*)["']""", self.folder.text("setup.py"))
        own = own or self.options.get("python_requires") or (in_script and in_script[1])
        return [str(own)] if own else []

    @functools.cached_property
    def built_lists(self) -> Lists:
        """The requirements in the metadata, by extra. Those of no extra are under the empty name."""
        lists: Lists = {}
        for line in self.built.get_all("Requires-Dist", []):
            extra = EXTRA_MARKER.search(line)
            plain = re.sub(r";\s*(and\s+|$)", "; ", EXTRA_MARKER.sub("", line)).rstrip("; ")
            lists.setdefault(normal_name(extra[2]) if extra else "", []).append(plain)
        return lists

    @property
    def dependencies(self) -> list[str]:
        return (
            texts(self.project.get("dependencies"))
            or poetry.requirements(lookup(self.poetry, "dependencies"))
            or self.built_lists.get("")
            or self.in_setup_cfg(self.options.get("install_requires"))
            or poetry.requirements(lookup(self.folder.toml("Pipfile"), "packages"))
        )

    def in_setup_cfg(self, value: object) -> list[str]:
        return requirement_lines(self.folder, [re.sub(r"^file:", "-r", line) for line in texts(value)])

    @functools.cached_property
    def extras(self) -> Lists:
        in_setup = lookup(self.folder.setup_cfg, "options.extras_require")
        lists = {name: self.in_setup_cfg(value) for name, value in in_setup.items()}
        lists |= {name: found for name, found in self.built_lists.items() if name}
        optional = poetry.requirements(lookup(self.poetry, "dependencies"), optional=True)
        for extra, names in lookup(self.poetry, "extras").items():
            lists[extra] = [each for each in optional if name_in(each) in map(normal_name, texts(names))]
        lists |= {name: texts(value) for name, value in lookup(self.project, "optional-dependencies").items()}
        return {normal_name(name): found for name, found in lists.items()}

    def standard_group(self, name: str, seen: tuple[str, ...] = ()) -> list[str]:
        groups = {normal_name(key): value for key, value in lookup(self.folder.pyproject, "dependency-groups").items()}
        items = [] if name in seen else listed(groups.get(name))
        included = [normal_name(item.get("include-group", "")) for item in items if isinstance(item, dict)]
        return texts(items) + [each for other in included for each in self.standard_group(other, (*seen, name))]

    @functools.cached_property
    def groups(self) -> Lists:
        """The lists for developers, which are not published with the package."""
        lists: Lists = {}

        def add(name: str, found: list[str]) -> None:
            lists.setdefault(normal_name(name), []).extend(found)

        for name in lookup(self.folder.pyproject, "dependency-groups"):
            add(name, self.standard_group(normal_name(name)))
        for name in lookup(self.poetry, "group"):
            add(name, poetry.requirements(lookup(self.poetry, "group", name, "dependencies")))
        for name, value in lookup(self.tool, "pdm", "dev-dependencies").items():
            add(name, requirement_lines(self.folder, texts(value)))
        for name in lookup(self.tool, "hatch", "envs"):
            add({"default": "dev", "hatch-test": "test"}.get(name, name), self.hatch_environment(name))
        add("dev", poetry.requirements(lookup(self.poetry, "dev-dependencies")))
        add("dev", poetry.requirements(lookup(self.folder.toml("Pipfile"), "dev-packages")))
        for tool in ("uv", "rye"):
            add("dev", texts(lookup(self.tool, tool).get("dev-dependencies")))
        add("test", self.in_setup_cfg(self.options.get("tests_require")))
        return lists

    def hatch_environment(self, name: str) -> list[str]:
        table = lookup(self.tool, "hatch", "envs", name)
        extras = [f".[{extra}]" for extra in texts(table.get("features"))]
        return texts(table.get("dependencies")) + texts(table.get("extra-dependencies")) + extras

    def tox_requirements(self) -> tuple[list[str], list[str]]:
        """What tox installs for every run of the tests, and what it installs for only some."""
        table: Table = (
            lookup(self.folder.ini("tox.ini"), "testenv")
            or lookup(self.folder.toml("tox.toml"), "env_run_base")
            or lookup(self.tool, "tox", "env_run_base")
        )

        def names(key: str) -> list[str]:
            lines = [line for line in texts(table.get(key)) if not TOX_CONDITION.match(line)]
            return [normal_name(name.strip()) for line in lines for name in line.split(",")]

        lines = [re.sub(r"\{(toxinidir|tox_root)\}", ".", line) for line in texts(table.get("deps"))]
        plain = [line for line in lines if not TOX_CONDITION.match(line) and "{" not in line]
        sometimes = [TOX_CONDITION.sub("", line) for line in lines if TOX_CONDITION.match(line)]
        always = requirement_lines(self.folder, plain) + [f".[{extra}]" for extra in names("extras")]
        always += [each for group in names("dependency_groups") for each in self.groups.get(group, [])]
        # Each condition may ask for another version of the same package.
        return always, [name_in(line) for line in requirement_lines(self.folder, sometimes) if name_in(line)]

    def distribution(self) -> Table | None:
        """What `importlib.metadata` is to find, as far as that can be said without a build."""
        name, version = self.field("name"), self.field("version")
        if not name:
            return None
        version = version if re.fullmatch(r"\d[\w.+!-]*", version) else "0.0.0"
        headers = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in self.dependencies)]
        scripts = lookup(self.poetry, "scripts") | lookup(self.project, "scripts")
        groups = lookup(self.poetry, "plugins") | lookup(self.project, "entry-points") | {"console_scripts": scripts}
        sections = []
        for group in groups:
            entries = [f"{key} = {value}\n" for key, value in lookup(groups, group).items() if isinstance(value, str)]
            sections += [f"[{group}]\n", *entries] if entries else []
        metadata = "".join(f"{line}\n" for line in ["Metadata-Version: 2.1", *headers])
        return {"name": name, "version": version, "metadata": metadata, "entryPoints": "".join(sections)}

    def locked(self) -> list[str]:
        """The versions in the package's lock file, as constraints for pip."""
        for name in ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"):
            lock = self.folder.toml(name)
            entries = [entry for entry in listed(lock.get("package", lock.get("packages"))) if is_published(entry)]
            if entries:
                return constraints_of(entries)
        try:
            pipenv = json.loads(self.folder.text("Pipfile.lock") or "{}")
        except ValueError as error:
            raise SystemExit(f"Pipfile.lock: {error}") from None
        versions = lookup(pipenv, "develop") | lookup(pipenv, "default")
        return [name + lookup(versions, name)["version"] for name in versions if "version" in lookup(versions, name)]


def is_published(entry: object) -> bool:
    if not isinstance(entry, dict) or "name" not in entry or "version" not in entry:
        return False
    source = lookup(entry, "source")
    return not source or "registry" in source or source.get("type") == "legacy"


def marker_of(entry: Table) -> str:
    """Says on which machines an entry of a lock counts. Each tool has its own field for that."""
    markers = entry.get("resolution-markers") or entry.get("markers") or entry.get("marker") or []
    markers = list(markers.values()) if isinstance(markers, dict) else listed(markers)
    return " or ".join(f"({marker})" for marker in markers)


def constraints_of(entries: list[Table]) -> list[str]:
    """A lock can have several versions of a package. Such an entry is used only if it says where it counts."""
    versions: dict[str, set[str]] = {}
    for entry in entries:
        versions.setdefault(entry["name"], set()).add(entry["version"])
    found = []
    for entry in entries:
        pin, marker = f"{entry['name']}=={entry['version']}", marker_of(entry)
        if len(versions[entry["name"]]) == 1:
            found.append(pin)
        elif marker and "extra" not in marker:
            found.append(f"{pin}; {marker}")
    return found
