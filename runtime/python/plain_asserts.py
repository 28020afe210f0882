"""Gives an assertion the result that it has when pytest rewrites it, without the time that the rewriting takes.

pytest keeps what each call in an assertion returns until the assertion is over. In plain Python,
`hash(Box()) == hash(Box())` frees the first object before it makes the second, which then gets the same address.
"""

import ast
import re
from types import CodeType

TEST_FILE = re.compile(r"/(test[^/]*|[^/]*_test|conftest)\.py$")
USES_ADDRESSES = re.compile(rb"\b(hash|id|__hash__)\(")
# pytest does not look into these either.
OWN_SCOPES = (ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)


class CallKeeper(ast.NodeTransformer):
    def __init__(self) -> None:
        self.variables: list[ast.Name] = []

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, OWN_SCOPES):
            return node
        self.generic_visit(node)
        if not isinstance(node, ast.Call):
            return node
        # No code can spell this name.
        self.variables.append(ast.Name(f"@kept{len(self.variables)}", ast.Store()))
        return ast.copy_location(ast.NamedExpr(self.variables[-1], node), node)


class Assertions(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        keeper = CallKeeper()
        node.test = keeper.visit(node.test)
        release = ast.copy_location(ast.Assign(keeper.variables, ast.Constant(None)), node)
        return [node, release] if keeper.variables else [node]


def code_of_test(path: str) -> CodeType | None:
    """None for a file that plain Python runs as pytest does."""
    if not TEST_FILE.search(path):
        return None
    with open(path, "rb") as file:
        source = file.read()
    if not USES_ADDRESSES.search(source):
        return None
    tree = Assertions().visit(ast.parse(source, path))
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)
