"""The exercises of a chapter that are code, and what each may borrow from the cells above it."""

import ast
import base64
import dis
import pickletools
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType
from typing import Any

from nbformat import NotebookNode

from tools.source.cells import tags
from urbf_tutorial.exercises.checking import exercises_in

IN_PAGE = {"numpy", "urbf_tutorial.exercises", *sys.stdlib_module_names}
NAMES = {"torch": "PyTorch", "_tensor": "PyTorch", "scipy": "SciPy"}
# For each name, the statements that make it, in order, and what the page lacks to run them.
Recipes = dict[str, tuple[dict[int, str], set[str]]]


def stubs(chapter: NotebookNode, sealed: dict[str, str]) -> Iterator[dict[str, Any]]:
    """Each `attempt` cell, without its call of ``check``. ``sealed``: the chapter's own checks."""
    recipes: Recipes = {}
    for index, cell in enumerate(chapter.cells):
        if cell.cell_type != "code" or tags(cell) & {"claim", "check", "solution", "explorable"}:
            continue
        with suppress(SyntaxError):  # such as IPython's magics
            body = ast.parse(cell.source).body
            if "attempt" in tags(cell):
                yield {"cell": index} | _stub(cell, body, recipes, sealed)
            else:
                for line in body:
                    _learn(line, 10_000 * index + line.lineno, recipes)


def _stub(cell: Any, body: list[ast.stmt], recipes: Recipes, sealed: dict[str, str]) -> dict:
    name, call, lines, own = cell.id, None, cell.source.split("\n"), dict(recipes)
    lacks = set[str]().union(*(_learn(line, 0, own) for line in body))
    then, functions = set[str](), [line for line in body if isinstance(line, ast.FunctionDef)]
    for line in body:
        match line:
            case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name)), *_], keywords)):
                then = {ast.unparse(word.value) for word in keywords if word.arg == "then"}
                del lines[line.lineno - 1 : line.end_lineno]
                call, lacks = ast.unparse(line), lacks | _check_lacks(name, sealed)
                break
    at_hand = {key: steps for key, (steps, missing) in recipes.items() if not missing}
    return {
        "name": name,
        "stub": "\n".join(lines).strip() + "\n",
        "call": call,
        "then": {f.name: ast.unparse(f) for f in functions if f.name in then},
        "sealed": sealed.get(name),
        "lacks": ["PyTorch"] if "PyTorch" in lacks else sorted(lacks),
        "statements": {place: text for steps in at_hand.values() for place, text in steps.items()},
        "recipes": {key: sorted(steps) for key, steps in at_hand.items()},
        "missing": {key: min(missing) for key, (_, missing) in recipes.items() if missing},
    }


def _learn(line: ast.stmt, place: int, recipes: Recipes) -> set[str]:
    """Note the names that a statement binds or fills. Return what the page lacks to run it."""
    steps, lacks, bound = {place: ast.unparse(line)}, set[str](), set[str]()
    for step in _instructions(compile(steps[place], "cell", "exec")):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval in recipes:
            steps, lacks = steps | recipes[step.argval][0], lacks | recipes[step.argval][1]
        elif step.opname == "STORE_NAME":
            bound.add(step.argval)
        elif (
            step.opname == "IMPORT_NAME" and not {step.argval, step.argval.split(".")[0]} & IN_PAGE
        ):
            package = step.argval.split(".")[0]
            lacks = lacks | {
                (NAMES | {"urbf_tutorial": "the book's library"}).get(package, package)
            }
    for node in [] if isinstance(line, ast.FunctionDef | ast.ClassDef) else ast.walk(line):
        match node:
            case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Attribute(
                ast.Name(name), "append"
            ):
                bound.add(name)
    recipes |= dict.fromkeys(sorted(bound), (steps, lacks))
    return lacks


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in (value for value in code.co_consts if isinstance(value, CodeType)):
        yield from (step for step in _instructions(inner) if step.opname != "STORE_NAME")


def _check_lacks(name: str, sealed: dict[str, str]) -> set[str]:
    if name not in sealed:
        return set() if name in exercises_in("with_numpy") else {"PyTorch"}
    steps = pickletools.genops(zlib.decompress(base64.b64decode(sealed[name])))
    words = {word.partition(".")[0] for _, word, _ in steps if isinstance(word, str)}
    return {NAMES[word] for word in words & NAMES.keys()}
