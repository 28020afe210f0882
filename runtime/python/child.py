"""Sets up each Python that a test starts, whatever its options and variables.

The tests' `encodings` package runs this file, since no Python starts without importing that. Little works so early,
so the set-up waits for the first audit event after `__main__` is made. That still comes before any code of the test's.
"""

import _socket
import sys

# As in `family.py`.
ADDRESS = "\0branchmark"
RUNTIME = "/runtime/python"
IMPORT_PATH = "/installed/import-path"

started = False
find_code = None


def receive_settings() -> bytes:
    """Empty in a process that is no part of a run, such as the supervisor."""
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        if connection.connect_ex(ADDRESS) != 0:
            return b""
        return b"".join(iter(lambda: connection.recv(1 << 20), b""))
    finally:
        connection.close()


def start() -> None:
    global find_code
    settings = receive_settings()
    if not settings:
        return
    # The project's modules must not stand in for ours, nor ours for the project's.
    own_path = sys.path
    sys.path = [RUNTIME, *(folder for folder in own_path if folder.startswith("/usr/lib/"))]
    # It stays imported, since the set-up changes it.
    __import__("runpy")
    own_modules = set(sys.modules)
    find_code = __import__("loading").set_up(__import__("json").loads(settings))
    for name in set(sys.modules) - own_modules:
        del sys.modules[name]
    # What is installed does not depend on PYTHONPATH.
    with open(IMPORT_PATH) as file:
        installed = [] if sys.flags.no_site else file.read().split(":")
    sys.path = own_path + [folder for folder in installed if folder not in own_path]


def run_script(path: str) -> None:
    """Python compiles a script without a loader, so one that has other code is run from here."""
    code = find_code(path)
    if code is None:
        return
    main = vars(sys.modules["__main__"])
    main.update(__file__=path, __cached__=None)
    exec(code, main)
    sys.exit()


def audit(event: str, arguments: tuple[object, ...]) -> None:
    global started
    if not started and "__main__" in sys.modules:
        started = True
        start()
    if event == "cpython.run_file" and find_code:
        run_script(arguments[0])


sys.addaudithook(audit)
