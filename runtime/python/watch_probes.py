"""Rewrites a module so that each function hands its results to the watcher of `watch.py`."""

import ast

from merging import Function, is_generator
from watch import WATCHER

# Calls whose arguments leave the program.
WRITERS = frozenset(["print", "echo", "write", "writelines", "write_text", "write_bytes", "send", "sendall"])
WRITERS |= frozenset(["warn", "warning", "error", "info", "debug"])
ITEM = "__branchmark_item__"


def member(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(WATCHER, ast.Load()), name, ast.Load())


def ask(method: str, name: str, *values: ast.expr) -> ast.expr:
    return ast.Call(member(method), [ast.Constant(name), *values], [])


class Probes(ast.NodeTransformer):
    def __init__(self) -> None:
        self.names: list[str] = []
        self.functions: list[Function] = []
        self.in_generator = False

    @property
    def name(self) -> str:
        return ".".join(self.names)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.names.append(node.name)
        self.generic_visit(node)
        self.names.pop()
        return node

    def visit_FunctionDef(self, node: Function) -> ast.AST:
        was_in_generator = self.in_generator
        self.in_generator = is_generator(node)
        self.names.append(node.name)
        self.functions.append(node)
        docstring = node.body[:1] if ast.get_docstring(node) is not None else []
        last = ast.Return()
        last.lineno = last.end_lineno = node.body[-1].end_lineno
        block = self.generic_visit(ast.Module([*node.body[len(docstring) :], last], []))
        handler = ast.ExceptHandler(member("Exception"), None, [ast.If(ask("threw", self.name), [ast.Raise()], [])])
        node.body = [*docstring, ast.Expr(ask("began", self.name)), ast.Try(block.body, [handler], [], [])]
        self.functions.pop()
        self.names.pop()
        self.in_generator = was_in_generator
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        if not is_generator(node):
            node.body = ask("returned", ".".join([*self.names, "lambda"]), self.visit(node.body))
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if self.in_generator:
            return [ast.copy_location(ast.Expr(ask("returned", self.name, ast.Constant(None))), node), node]
        node.value = ask("returned", self.name, node.value or ast.Constant(None))
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.value, ast.YieldFrom):
            node.value.value = ask("returned", self.name, node.value.value)
        if not isinstance(node.value, ast.Yield):
            return node
        items = ask("yielded", self.name, node.value.value or ast.Constant(None))
        each = ast.Expr(ast.Yield(ast.Name(ITEM, ast.Load())))
        return ast.copy_location(ast.For(ast.Name(ITEM, ast.Store()), items, [each], []), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        callee = node.func
        word = callee.attr if isinstance(callee, ast.Attribute) else getattr(callee, "id", "")
        if word in WRITERS or (isinstance(callee, ast.Name) and self.is_parameter(word)):
            for index, argument in enumerate(node.args):
                if not isinstance(argument, ast.Starred):
                    node.args[index] = ask("passed", f"{word}.{index}", argument)
        return node

    def is_parameter(self, word: str) -> bool:
        lists = [function.args for function in self.functions]
        names = [one.arg for own in lists for one in own.posonlyargs + own.args + own.kwonlyargs]
        return word in names and word not in ("self", "cls")


def watched(tree: ast.Module) -> ast.Module:
    return Probes().visit(tree)
