"""Replaces a requirement that names a package of the project itself by what that package needs."""

import re

from declared_files import listed, lookup, normal_name
from declared_package import Package, name_in

EXTRAS = re.compile(r"\[([^\]]*)\]")
# A folder, as in `./plugin[test]` or `plugin @ file:plugin`, with the placeholders that hatch and PDM put before it.
PATH = re.compile(r"(?:[\w.\[\],\s-]+@\s*)?(?:\{root:uri\}/?|file:(?:/*\$\{PROJECT_ROOT\}/?)?)?([\w./-]*)(?:\[.*\])?")


class Workspace:
    def __init__(self, root: Package) -> None:
        self.root = root
        self.by_name = {normal_name(root.field("name")): root}
        # The other packages that are needed, by their folders.
        self.used: dict[str, Package] = {}
        self.expanded: set[tuple[str, str]] = set()
        patterns = listed(lookup(root.tool, "uv", "workspace").get("members"))
        paths = [path for pattern in patterns for path in root.folder.glob(pattern)]
        self.members = [package for path in paths if (package := self.package_at(root, path))]
        self.by_name |= {normal_name(member.field("name")): member for member in self.members}

    def package_at(self, owner: Package, path: str) -> Package | None:
        folder = owner.folder.inner(path)
        if folder and folder.path == self.root.folder.path:
            return self.root
        is_package = folder and (folder.find("pyproject.toml") or folder.find("setup.py"))
        return Package(folder) if is_package else None

    def source_of(self, owner: Package, name: str) -> dict[str, str]:
        """uv lets a project take a package from elsewhere than the index."""
        sources = lookup(self.root.tool, "uv", "sources") | lookup(owner.tool, "uv", "sources")
        return lookup({normal_name(key): value for key, value in sources.items()}, name)

    def local_package(self, owner: Package, requirement: str) -> Package | None:
        name = name_in(requirement)
        if name and name in self.by_name:
            return self.by_name[name]
        source = self.source_of(owner, name)
        if "path" in source:
            return self.package_at(owner, source["path"])
        path = PATH.fullmatch(requirement)
        is_path = path and (requirement.startswith(".") or "/" in requirement or "file:" in requirement)
        return self.package_at(owner, path[1]) if is_path else None

    def needs_of(self, package: Package, extras: list[str]) -> list[str]:
        """Each list is given only once, since packages may need each other."""
        path = str(package.folder.path)
        if package is not self.root:
            self.used.setdefault(path, package)
        found = []
        for extra in ["", *extras]:
            if (path, extra) not in self.expanded:
                self.expanded.add((path, extra))
                found += self.expand(package, package.extras.get(extra, []) if extra else package.dependencies)
        return found

    def expand(self, owner: Package, requirements: list[str]) -> list[str]:
        found = []
        for requirement in requirements:
            package = self.local_package(owner, requirement)
            source = self.source_of(owner, name_in(requirement))
            address = source.get("git") or source.get("url") or source.get("path")
            if package:
                extras = EXTRAS.search(requirement)
                names = [normal_name(name.strip()) for name in extras[1].split(",")] if extras else []
                found += self.needs_of(package, names)
            elif address:
                # A package of this name in the index may be somebody else's.
                found.append(f"{name_in(requirement)} @ {address}")
            else:
                found.append(requirement)
        return found
