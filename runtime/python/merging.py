"""Merges two versions of a module into one, in which a switch chooses wherever they differ.

The result has the members of both, the docstrings and annotations of the buggy one, and no line numbers.
"""

import ast
import copy
import difflib
import symtable

from switch import BLOCKED, INHERITED, OWN, PLACEHOLDER, SPECIAL_PLACEHOLDER

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SCOPES = (*FUNCTIONS, ast.Lambda, ast.ClassDef)
COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
DESCRIPTIVE = ("annotation", "returns", "type_comment", "kind")
# Its instances hold a parameter's two defaults. Nothing else is likely to be one, and it is built in.
PAIR = "slice"
# The methods by which `collections.abc` and `contextlib` tell what an object supports.
OPERATIONS = "hash len iter next reversed contains call await aiter anext enter exit aenter aexit"
SPECIAL_METHODS = {f"__{operation}__" for operation in OPERATIONS.split()}

Function = ast.FunctionDef | ast.AsyncFunctionDef
Block = list[ast.stmt]


class Unmergeable(Exception):
    pass


def parsed(text: str) -> ast.stmt:
    return ast.parse(text).body[0]


def names_in(tree: ast.AST) -> set[str]:
    fields = ("id", "attr", "name", "asname")
    return {name for node in ast.walk(tree) for field in fields if isinstance(name := getattr(node, field, None), str)}


def own_nodes(node: ast.AST) -> list[ast.AST]:
    """Those that are not in a scope of their own."""
    children = [child for child in ast.iter_child_nodes(node) if not isinstance(child, SCOPES)]
    return children + [inner for child in children for inner in own_nodes(child)]


def is_generator(function: ast.AST) -> bool:
    return any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in own_nodes(function))


def escaping(nodes: list[ast.AST]) -> set[str]:
    """The functions and classes whose code a caller might get. One that is passed to a call is taken to stay."""
    every = [inner for node in nodes for inner in ast.walk(node)]
    passed = {id(node.value) for node in every if isinstance(node, ast.keyword)}
    passed |= {id(argument) for node in every if isinstance(node, ast.Call) for argument in node.args}
    return {ast.dump(node) for node in every if isinstance(node, SCOPES) and id(node) not in passed}


def declared(statement: ast.stmt) -> list[str]:
    if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
        return [statement.name]
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return [alias.asname or alias.name.split(".")[0] for alias in statement.names]
    if isinstance(statement, (ast.Assign, ast.AnnAssign)):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return [target.id for target in targets] if all(isinstance(target, ast.Name) for target in targets) else []
    return []


def aligned(buggy: Block, fixed: Block, exactly: bool) -> list[tuple[Block, Block]]:
    def key(statement: ast.stmt) -> str:
        return ast.dump(statement) if exactly else f"{type(statement).__name__} {declared(statement)}"

    matcher = difflib.SequenceMatcher(None, [*map(key, buggy)], [*map(key, fixed)], autojunk=False)
    runs: list[tuple[Block, Block]] = []
    for tag, start, end, other_start, other_end in matcher.get_opcodes():
        left, right = buggy[start:end], fixed[other_start:other_end]
        runs += [([a], [b]) for a, b in zip(left, right, strict=True)] if tag == "equal" else [(left, right)]
    return runs


def one_name_each(block: Block) -> Block:
    def split(statement: ast.stmt) -> Block:
        if isinstance(statement, ast.ImportFrom):
            return [ast.ImportFrom(statement.module, [alias], statement.level) for alias in statement.names]
        return [statement]

    return [part for statement in block for part in split(statement)]


def docstring_of(node: ast.AST) -> Block:
    """Takes it out of the node."""
    return [node.body.pop(0)] if ast.get_docstring(node) is not None else []


class Merger:
    def __init__(self, buggy: ast.Module, fixed: ast.Module, buggy_first: bool) -> None:
        self.buggy_first = buggy_first
        self.names = {True: names_in(buggy), False: names_in(fixed)}

    def choice(self, buggy: Block | ast.expr, fixed: Block | ast.expr) -> ast.If | ast.IfExp:
        first, second = (buggy, fixed) if self.buggy_first else (fixed, buggy)
        ask = ast.Call(ast.Constant(PLACEHOLDER), [], [])
        if isinstance(first, list):
            return ast.If(ask, first or [ast.Pass()], second)
        return ast.IfExp(ask, first, second)

    def node(self, buggy: object, fixed: object, running: bool) -> object:
        """`running` is true inside a function. Outside one, a switch would leave a difference that can be read."""
        if type(buggy) is not type(fixed) or (isinstance(buggy, list) and len(buggy) != len(fixed)):
            raise Unmergeable("The twins differ outside the body of a function.")
        if isinstance(buggy, list):
            return [self.node(a, b, running) for a, b in zip(buggy, fixed, strict=True)]
        if not isinstance(buggy, ast.AST):
            return buggy if repr(buggy) == repr(fixed) else self.node(True, None, running)
        if ast.dump(buggy) == ast.dump(fixed):
            return buggy
        buggy, fixed = copy.copy(buggy), copy.copy(fixed)
        start: Block = []
        if isinstance(buggy, (*FUNCTIONS, ast.ClassDef, ast.Module)):
            buggy.body, fixed.body = list(buggy.body), list(fixed.body)
            start = docstring_of(buggy)
            docstring_of(fixed)
        if isinstance(buggy, (*FUNCTIONS, ast.Lambda)) and is_generator(buggy) != is_generator(fixed):
            raise Unmergeable("A function is a generator in only one twin.")
        if isinstance(buggy, FUNCTIONS):
            start += self.defaults(buggy, fixed)
        for name in buggy._fields:
            if name not in DESCRIPTIVE:
                setattr(buggy, name, self.field(buggy, name, getattr(fixed, name, None), running))
        if start:
            buggy.body[:0] = start
        return buggy

    def field(self, owner: ast.AST, name: str, fixed: object, running: bool) -> object:
        buggy = getattr(owner, name, None)
        if isinstance(owner, ast.Lambda) and name == "body":
            return self.value(buggy, fixed)
        if running and isinstance(owner, COMPREHENSIONS) and name != "generators":
            return self.value(buggy, fixed)
        if running and isinstance(owner, ast.comprehension) and name == "ifs" and (buggy or fixed):
            return [self.value(*(ast.BoolOp(ast.And(), [*[ast.Constant(True)] * 2, *ifs]) for ifs in (buggy, fixed)))]
        if not (isinstance(buggy, list) and any(isinstance(item, ast.stmt) for item in buggy + fixed)):
            return self.node(buggy, fixed, running)
        if isinstance(owner, FUNCTIONS) or (running and not isinstance(owner, ast.ClassDef)):
            return self.statements(buggy, fixed)
        return self.members(buggy, fixed, isinstance(owner, ast.ClassDef))

    def value(self, buggy: ast.expr, fixed: ast.expr) -> ast.AST:
        try:
            return self.node(buggy, fixed, True)
        except Unmergeable:
            return self.switch(buggy, fixed)

    def switch(self, buggy: Block | ast.expr, fixed: Block | ast.expr) -> ast.If | ast.IfExp:
        sides = [side if isinstance(side, list) else [side] for side in (buggy, fixed)]
        if escaping(sides[0]) != escaping(sides[1]):
            raise Unmergeable("The twins make different functions or classes.")
        return self.choice(buggy, fixed)

    def statements(self, buggy: Block, fixed: Block) -> Block:
        # Declarations hold for the whole function, and must come before any use on either side.
        block = [node for node in buggy + fixed if isinstance(node, (ast.Global, ast.Nonlocal))]
        rest = [[node for node in side if node not in block] for side in (buggy, fixed)]
        for changed in aligned(*rest, exactly=True):
            for left, right in aligned(*changed, exactly=False):
                try:
                    block += self.node(left, right, True)
                except Unmergeable:
                    block.append(self.switch(left, right))
        return block

    def members(self, buggy: Block, fixed: Block, in_class: bool) -> Block:
        own = {
            is_buggy: {name for node in side for name in declared(node)}
            for is_buggy, side in ((True, buggy), (False, fixed))
        }
        block: Block = []
        for left, right in aligned(one_name_each(buggy), one_name_each(fixed), exactly=False):
            if [*map(declared, left)] == [*map(declared, right)]:
                block += self.node(left, right, False)
                continue
            for is_buggy, side in ((True, left), (False, right)):
                block += [self.lone(node, is_buggy, own[not is_buggy], in_class) for node in side]
        if (
            in_class
            and ("__eq__" in own[True]) != ("__eq__" in own[False])
            and "__hash__" not in own[True] | own[False]
        ):
            # The twin without `__eq__` inherits a hash, which the merged class would lose.
            method = parsed("def __hash__(self): pass")
            method.body = [self.choice(*(self.inherited(method, own[is_buggy]) for is_buggy in (True, False)))]
            self.mark_special(method, *(self.state_without(method, own[is_buggy]) for is_buggy in (True, False)))
            block.append(method)
        return block

    def lone(self, member: ast.stmt, is_buggy: bool, others: set[str], in_class: bool) -> ast.stmt:
        """A member that only one twin has. `others` are the other twin's."""
        names = declared(member)
        is_method = in_class and isinstance(member, ast.FunctionDef) and member.args.args and not member.decorator_list
        if is_method and member.name not in others and not is_generator(member):
            method = copy.copy(member)
            sides = (member.body, self.inherited(member, others))
            method.body = [self.choice(*(sides if is_buggy else reversed(sides)))]
            if member.name in SPECIAL_METHODS:
                states = (OWN, self.state_without(member, others))
                self.mark_special(method, *(states if is_buggy else reversed(states)))
            return method
        is_special = any(name.endswith("__") or name == "*" for name in names)
        if isinstance(member, ast.Pass) or (names and not is_special and self.names[not is_buggy].isdisjoint(names)):
            return member
        raise Unmergeable(f"Only one twin has this, and the other cannot be given it: {ast.unparse(member)[:80]}")

    def mark_special(self, method: ast.FunctionDef, buggy_state: int, fixed_state: int) -> None:
        """Decorates the method, so that it becomes a `switch.SpecialMethod`."""
        state = parsed("lambda: None").value
        state.body = self.choice(ast.Constant(buggy_state), ast.Constant(fixed_state))
        method.decorator_list = [ast.Call(ast.Constant(SPECIAL_PLACEHOLDER), [state], [])]

    @staticmethod
    def state_without(method: ast.FunctionDef, members: set[str]) -> int:
        """Python sets `__hash__` to None in a class that has only `__eq__`."""
        return BLOCKED if method.name == "__hash__" and "__eq__" in members else INHERITED

    @staticmethod
    def inherited(method: ast.FunctionDef, members: set[str]) -> Block:
        """What a call does in a class with these members, and without the method."""
        own, *positional = [parameter.arg for parameter in method.args.posonlyargs + method.args.args]
        if Merger.state_without(method, members) == BLOCKED:
            return [parsed(f'raise TypeError(f"unhashable type: {{type({own}).__name__!r}}")')]
        rest = [f"*{method.args.vararg.arg}"] if method.args.vararg else []
        rest += [f"{parameter.arg}={parameter.arg}" for parameter in method.args.kwonlyargs]
        rest += [f"**{method.args.kwarg.arg}"] if method.args.kwarg else []
        return [parsed(f"return super().{method.name}({', '.join(positional + rest)})")]

    def defaults(self, buggy: Function, fixed: Function) -> Block:
        """Gives both functions a pair in place of each default that differs, and returns the statements that choose."""
        ours = buggy.args = copy.deepcopy(buggy.args)
        theirs = fixed.args = copy.deepcopy(fixed.args)
        positional = (ours.posonlyargs + ours.args)[::-1][: len(ours.defaults)][::-1]
        block: Block = []
        for field, parameters in (("defaults", positional), ("kw_defaults", ours.kwonlyargs)):
            left, right = getattr(ours, field), getattr(theirs, field)
            for index, (parameter, a, b) in enumerate(zip(parameters, left, right, strict=False)):
                if a is None or b is None or ast.dump(a) == ast.dump(b):
                    continue
                pair = [ast.Constant(PLACEHOLDER + " default"), *((a, b) if self.buggy_first else (b, a))]
                left[index] = right[index] = ast.Call(ast.Name(PAIR, ast.Load()), pair, [])
                name = parameter.arg
                test = parsed(f"if {name}.__class__ is {PAIR} and {name}.start == {pair[0].value!r}: pass")
                sides = [[parsed(f"{name} = {name}.{part}")] for part in ("stop", "step")]
                test.body = [self.choice(*(sides if self.buggy_first else reversed(sides)))]
                block.append(test)
        return block


def check_scopes(buggy: symtable.SymbolTable, fixed: symtable.SymbolTable) -> None:
    """A name that one twin makes local would be local to the other's code too."""
    if buggy.get_type() == "function":
        for name in set(buggy.get_identifiers()) & set(fixed.get_identifiers()):
            if buggy.lookup(name).is_local() != fixed.lookup(name).is_local():
                raise Unmergeable(f"{name} is local to {buggy.get_name()} in only one twin.")
    for name in {table.get_name() for table in buggy.get_children()}:
        left, right = ([table for table in side.get_children() if table.get_name() == name] for side in (buggy, fixed))
        if len(left) == len(right):
            for a, b in zip(left, right, strict=True):
                check_scopes(a, b)


def merged(buggy: bytes, fixed: bytes, buggy_first: bool) -> ast.Module:
    check_scopes(*(symtable.symtable(source, "twin", "exec") for source in (buggy, fixed)))
    trees = ast.parse(buggy), ast.parse(fixed)
    tree = Merger(*trees, buggy_first).node(*trees, False)
    for node in ast.walk(tree):
        node.lineno = node.end_lineno = 1
        node.col_offset = node.end_col_offset = 0
    return tree
