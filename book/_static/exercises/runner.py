"""Run a reader's code and the notebook's own check on it. worker.js calls this, in Pyodide."""

import ast
import builtins
import io
import json
import linecache
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import FunctionType
from typing import Any

import numpy as np
import numpy.fft  # now, since a compiled module cannot be loaded afresh for each run
import numpy.random

from urbf_tutorial.exercises import drawing, load_check
from urbf_tutorial.exercises.checking import exercises_in, reply_to
from urbf_tutorial.exercises.wording import describe_error

FILE, MOST_LETTERS, MOST_PLOTS = "your code", 10_000, 12
Send = Callable[[str], None]
exercises_in("with_numpy")


class Output(io.StringIO):
    """Goes to the page at once, so that Stop loses none. A loop cannot flood the page."""

    def __init__(self, send: Send) -> None:
        super().__init__()
        self.send, self.room, self.plots = send, MOST_LETTERS, 0

    def write(self, text: str) -> int:
        if text and self.room >= 0:
            shown = text if len(text) <= self.room else f"{text[: self.room]}\n(and more)"
            self.send(json.dumps({"printed": shown}))
            self.room -= len(text)
        return len(text)

    def draw(self, series: list[dict[str, Any]], picture: Any, **options: str) -> None:
        self.plots += 1
        if self.plots > MOST_PLOTS:
            raise ValueError(f"the page draws at most {MOST_PLOTS} plots in one run")
        plot = {"series": series, "picture": picture} | {k: str(v) for k, v in options.items()}
        finite = lambda array: np.where(np.isfinite(array), array, None).tolist()  # noqa: E731
        self.send(json.dumps({"plot": plot}, default=finite))


class Chapter(dict[str, Any]):
    """Python's built-in names, and behind them the chapter's, each made when it is first used."""

    def __init__(self, job: dict[str, Any], reader: dict[str, Any]) -> None:
        super().__init__(vars(builtins), np=np, plot=drawing.plot, input=no_input)
        self.job, self.reader, self.made, self.done = job, reader, {}, set()

    def __missing__(self, name: str) -> Any:
        if name in self.job["missing"]:
            raise NameError(
                f"the chapter's {name} needs {self.job['missing'][name]}, which this page does "
                "not have. Do without it here, or use the chapter's notebook"
            )
        for place in self.job["recipes"][name]:
            if place not in self.done:
                exec(self.job["statements"][str(place)], self.made)
                self.done.add(place)
        value = self.made[name]
        # As in a notebook, the chapter's functions see what the reader sets, such as SEED.
        if isinstance(value, FunctionType) and value.__globals__ is self.made:
            options = value.__defaults__, value.__closure__, value.__kwdefaults__
            value = FunctionType(value.__code__, self.reader, name, *options)
        return self.setdefault(name, value)


def no_input(prompt: str = "") -> str:
    raise RuntimeError("input() cannot ask in this page. Write the value into your code instead")


@contextmanager
def leaving_no_trace() -> Iterator[None]:
    """A slip such as `np.exp = 2` must not outlive its run."""
    modules, depth = dict(sys.modules), sys.getrecursionlimit()
    # Found before the run, which may replace any built-in name too.
    saved = [(vars(one), dict(vars(one))) for one in modules.values() if hasattr(one, "__dict__")]
    saved.append((sys.modules, modules))
    np.random.seed()  # noqa: NPY002  (a reader may have seeded it)
    try:
        with warnings.catch_warnings(), np.errstate(), np.printoptions():
            yield
    finally:
        for names, before in saved:
            names.update(before)
            for added in names.keys() - before.keys():
                del names[added]
        sys.setrecursionlimit(depth)


def run(request: str, send: Send) -> str:
    job, output, result = json.loads(request), Output(send), {"reply": "", "solved": False}
    if job["sealed"]:
        load_check(job["name"], job["sealed"])
    code, names = job["code"], {"__name__": "__main__"}
    linecache.cache[FILE] = (len(code), None, code.splitlines(keepends=True), FILE)
    names["__builtins__"] = Chapter(job, names)

    def check(name: str, answer: Any, then: Callable[[], object] | None = None) -> None:
        result["reply"] = reply_to(name, answer)
        result["solved"] = result["reply"] == "Correct."
        if then and result["solved"]:
            then()

    try:
        with leaving_no_trace(), redirect_stdout(output), redirect_stderr(output):
            drawing.draw = output.draw
            body = ast.parse(code, FILE).body
            # As in a notebook, an expression on the last line is shown.
            last = [body.pop()] if body and isinstance(body[-1], ast.Expr) else []
            exec(compile(ast.Module(body, []), FILE, "exec"), names)
            exec(compile(ast.Interactive(last), FILE, "single"), names)
            if job["call"]:
                # An answer that was pasted, or stored earlier, may lack the function that draws.
                for name in job["then"].keys() - names.keys():
                    exec(job["then"][name], names)
                eval(job["call"], names, {"check": check})
            else:
                result["solved"] = code.split() != job["stub"].split()
    except BaseException as error:
        opening = "Correct. But then your" if result["solved"] else "Not yet. Your"
        result["reply"] = (
            f"{opening if job['call'] else 'Your'} code raised {describe_error(error)}"
        )
    return json.dumps(result)
