"""Compiles the project's files as they are, with probes, as merged twins, or watched. It runs none of them.

It speaks the protocol that `supervisor.py` describes. Sources and code are in Base64.
"""

import ast
import base64
import json
import marshal
import traceback
import warnings
from collections.abc import Iterator

from merging import FUNCTIONS, Function, Unmergeable, merged
from supervisor import REPLIES, Json, read_line, write_reply
from switch import PROBE
from watch_probes import watched

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def packed(tree: ast.Module, path: str) -> str:
    code = compile(ast.fix_missing_locations(tree), f"/project/{path}", "exec", dont_inherit=True)
    return base64.b64encode(marshal.dumps(code)).decode()


def functions_in(
    node: ast.AST, names: tuple[str, ...] = (), local: bool = False
) -> Iterator[tuple[Function, str, bool]]:
    """Each function, its full name, and whether it is part of the module's API."""
    for child in ast.iter_child_nodes(node):
        is_function = isinstance(child, FUNCTIONS)
        inner = (*names, child.name) if is_function or isinstance(child, ast.ClassDef) else names
        if is_function:
            private = any(name.startswith("_") and not name.endswith("__") for name in inner)
            yield child, ".".join(inner), not local and not private
        if not isinstance(child, ast.expr):
            yield from functions_in(child, inner, local or is_function)


def api_of(tree: ast.Module) -> list[str]:
    def parameters(function: Function) -> str:
        return ",".join(node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg))

    return [f"{name}({parameters(function)})" for function, name, public in functions_in(tree) if public]


def build(path: str, source: bytes) -> Json:
    tree = ast.parse(source, path)
    return {"api": api_of(tree), "code": packed(tree, path)}


def trace(path: str, source: bytes, start: int) -> Json:
    tree = ast.parse(source, path)
    found = list(functions_in(tree))
    for index, (function, _, _) in enumerate(found, start):
        probe = ast.Expr(ast.Call(ast.Name(PROBE, ast.Load()), [ast.Constant(index)], []))
        function.body.insert(ast.get_docstring(function) is not None, probe)
    functions = [{"name": name, "line": node.lineno, "lastLine": node.end_lineno} for node, name, _ in found]
    return {"functions": functions, "code": packed(tree, path)}


def blind(path: str, buggy: bytes, fixed: bytes) -> Json:
    forms = {"buggy": True, "fixed": False}
    return {twin: packed(merged(buggy, fixed, buggy_first), path) for twin, buggy_first in forms.items()}


def watch(path: str, buggy: bytes, fixed: bytes, buggy_first: bool) -> Json:
    tree = ast.parse(buggy, path) if buggy == fixed else merged(buggy, fixed, buggy_first)
    return {"code": packed(watched(tree), path)}


def answer(request: Json) -> Json:
    path, sources = request["path"], [base64.b64decode(source) for source in request["sources"]]
    try:
        if request["work"] == "trace":
            return trace(path, *sources, request["start"])
        if request["work"] == "watch":
            return watch(path, *sources, request["buggyFirst"])
        return {"build": build, "blind": blind}[request["work"]](path, *sources)
    except Unmergeable as error:
        return {"diagnostics": str(error)}
    except UNREADABLE as error:
        return {"diagnostics": "".join(traceback.format_exception_only(error))}


warnings.simplefilter("ignore")
write_reply(REPLIES, json.loads(read_line(0))["token"], {})
while line := read_line(0):
    asked = json.loads(line)
    write_reply(REPLIES, asked["token"], answer(asked))
