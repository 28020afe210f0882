"""Makes the import of pytest quicker, since a grade starts eight runners. It holds nothing of the project.

One file keeps what the import works out each time: where each module is and its bytecode, the compiled regular
expressions, and the compiled methods of data classes. What the file lacks is worked out as usual.
"""

import marshal
import sys
from _frozen_importlib_external import SourceFileLoader, spec_from_file_location
from types import CodeType

PATH = "/import-cache/cache"
REGEX_COMPILER = "re._compiler" if sys.version_info >= (3, 11) else "sre_compile"


class ImportCache:
    """Once it has stopped it is empty, so a function of it that a module has kept works as Python's own does."""

    def __init__(self, tables: tuple[dict, dict, dict, dict]) -> None:
        self.places, self.bytecode, self.patterns, self.methods = tables
        self.replaced: list[tuple[object, str, object]] = []

    def replace(self, owner: object, name: str, value: object) -> None:
        self.replaced.append((owner, name, vars(owner).get(name)))
        setattr(owner, name, value)

    def start(self) -> None:
        sys.meta_path.insert(0, self)
        self.read_code = SourceFileLoader.get_code
        self.replace(SourceFileLoader, "get_code", lambda loader, name: self.get_code(loader, name))
        __import__("re")
        self.compiler = sys.modules[REGEX_COMPILER]
        self.compile_anew = self.compiler.compile
        self.replace(self.compiler, "compile", self.compile_pattern)
        # A global of that module hides the built-in function from it alone.
        self.replace(__import__("dataclasses"), "exec", self.define_methods)

    def stop(self) -> None:
        sys.meta_path.remove(self)
        for owner, name, value in reversed(self.replaced):
            if value is None:
                delattr(owner, name)
            else:
                setattr(owner, name, value)
        for table in (self.places, self.bytecode, self.patterns, self.methods):
            table.clear()

    def find_spec(self, name: str, *_: object) -> object:
        if name not in self.places:
            return None
        path, folders = self.places[name]
        loader = SourceFileLoader(name, path)
        return spec_from_file_location(name, path, loader=loader, submodule_search_locations=folders)

    def get_code(self, loader: SourceFileLoader, name: str) -> CodeType | None:
        return self.bytecode.get(loader.path) or self.read_code(loader, name)

    def compile_pattern(self, pattern: object, flags: int = 0) -> object:
        arguments = self.patterns.get((pattern, flags))
        return self.compiler._sre.compile(*arguments) if arguments else self.compile_anew(pattern, flags)

    def define_methods(self, text: str, *namespaces: dict) -> None:
        exec(self.methods.get(text, text), *namespaces)


class Recording(ImportCache):
    def get_code(self, loader: SourceFileLoader, name: str) -> CodeType | None:
        is_package = loader.is_package(name)
        self.places[name] = (loader.path, [loader.path.rpartition("/")[0]] if is_package else None)
        self.bytecode[loader.path] = self.read_code(loader, name)
        return self.bytecode[loader.path]

    def compile_pattern(self, pattern: object, flags: int = 0) -> object:
        engine = self.compiler._sre
        build = engine.compile

        def keep(text: object, all_flags: int, code: list[int], *groups: object) -> object:
            if type(pattern) in (str, bytes):
                self.patterns[pattern, int(flags)] = (text, int(all_flags), [*map(int, code)], *groups)
            return build(text, all_flags, code, *groups)

        engine.compile = keep
        try:
            return self.compile_anew(pattern, flags)
        finally:
            engine.compile = build

    def define_methods(self, text: str, *namespaces: dict) -> None:
        self.methods[text] = compile(text, "<string>", "exec", dont_inherit=True)
        super().define_methods(text, *namespaces)


def stored() -> ImportCache:
    with open(PATH, "rb") as file:
        return ImportCache(marshal.loads(file.read()))


def record() -> None:
    """Where pytest cannot be imported without the project, the file is left empty."""
    tables = ({}, {}, {}, {})
    Recording(tables).start()
    try:
        server = __import__("pytest_server")
        server.add_packages()
        server.import_plugins()
    except Exception:
        tables = ({}, {}, {}, {})
    with open(PATH, "wb") as file:
        marshal.dump(tables, file)


if __name__ == "__main__":
    record()
