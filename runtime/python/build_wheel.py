"""build_wheel.py HOOK BACKEND [FOLDER...] calls a build backend in the current folder, which is in a sandbox.

With `requires`, it lists what else the backend needs in `/out/requires.json`. With `wheel`, it builds into `/out`.
The folders are the project's `backend-path`.
"""

import functools
import importlib
import json
import os
import sys

hook, backend_name, *folders = sys.argv[1:]
sys.path[0:1] = map(os.path.abspath, folders)
module, _, member = backend_name.partition(":")
backend = functools.reduce(getattr, filter(None, member.split(".")), importlib.import_module(module))

if hook == "wheel":
    backend.build_wheel("/out")
else:
    requirements = getattr(backend, "get_requires_for_build_wheel", list)()
    with open("/out/requires.json", "w") as file:
        json.dump(requirements, file)
