"""Run a student's answer beside a solution, and reply with the smallest call on which it fails.

It also runs in the browser, where there is no torch, so it looks for torch only in ``sys.modules``.
"""

import copy
import importlib
import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from urbf_tutorial.exercises import wording
from urbf_tutorial.exercises.comparing import agree, departure
from urbf_tutorial.exercises.wording import Answer, Arguments

Array = NDArray[np.float64]
Results = list[list[NDArray[Any]]]  # for each call, each part of its result
Faults = dict[int, tuple[str, int]]  # for each call that fails, how, and in which part first


class Mistake(Exception):
    """Raised by an exercise's ``run`` for a mistake that the values would not show."""


@dataclass(frozen=True)
class Exercise:
    """How to judge one exercise.

    Attributes:
        run: Takes an answer and one tuple's arguments, and returns the result to compare.
            For most exercises it is ``operator.call``.
        solution: A correct answer, or the results that one gave.
        mistakes: Wrong answers, or their results, each under the sentence that says what is wrong.
        inputs: The arguments of each call. Every argument should differ between the calls, in
            value and in size, or an answer that ignores it will pass. One should be small
            enough to work out by hand, since a reply shows the smallest that fails.
        parts: If the result has several parts, what to call each one.
        in_place: Whether an answer may change its arguments.
    """

    run: Callable[..., Any]
    solution: Answer | Results
    mistakes: Mapping[str, Answer | Results] = field(default_factory=dict)
    inputs: Sequence[Arguments] = ((),)
    parts: Sequence[str] = ()
    in_place: bool = False

    def results(self, answer: Answer | Results) -> Results:
        if not callable(answer):
            return answer
        return [self.result(answer, copy.deepcopy(arguments)) for arguments in self.inputs]

    @np.errstate(all="ignore")  # 0 / 0 may be meant, and a reply shows any NaN that is not
    def result(self, answer: Answer, arguments: Arguments) -> list[NDArray[Any]]:
        result = self.run(answer, *arguments)
        if result is None:
            raise Mistake("Your function returns nothing: is `return` missing?")
        if not self.parts:
            return [values(result)]
        parts = list(result) if np.iterable(result) and not isinstance(result, str) else []
        if len(parts) != len(self.parts):
            raise Mistake(f"Return {len(self.parts)} things: {', then '.join(self.parts)}.")
        return [values(part) for part in parts]


def without_autograd(answer: Answer, *arguments: Any) -> Any:
    """A ``run`` for an exercise that asks for derivatives by hand."""
    advice = "Work out the derivatives by hand: this exercise is to be done without autograd."
    if not (torch := sys.modules.get("torch")):
        return answer(*arguments)

    def refuse(_: object) -> None:
        raise Mistake(advice)

    try:
        with torch.autograd.graph.saved_tensors_hooks(refuse, lambda saved: saved):
            return answer(*arguments)
    except RuntimeError as error:
        if "saved tensor hooks" in str(error):  # torch.func declines to run under them
            raise Mistake(advice) from None
        raise


def is_tensor(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


DEFINED: dict[str, Exercise] = {}  # by a notebook, with define_check or load_check


def check(name: str, answer: Answer, then: Callable[[], object] | None = None) -> None:
    """Say whether ``answer`` solves the exercise ``name`` and, if not, what is likely wrong.

    It prints and never raises on a student's code, so that "Run All" always reaches the end.
    If the answer is right, it calls ``then``, which may put the answer to use.
    """
    print(reply := reply_to(name, answer))
    if then and reply == "Correct.":
        then()


def reply_to(name: str, answer: Answer) -> str:
    exercises = exercises_in("with_numpy") | DEFINED
    if name not in exercises and name not in (exercises := all_exercises() | DEFINED):
        raise ValueError(f"unknown exercise: expected one of {', '.join(exercises)}; got {name!r}")
    return judge(exercises[name], answer)


def exercises_in(folder: str) -> dict[str, Exercise]:
    """Collect ``EXERCISES`` from each module, so that a new chapter needs no registering."""
    found: dict[str, Exercise] = {}
    for module in pkgutil.iter_modules([str(Path(__file__).with_name(folder))]):
        found |= importlib.import_module(f"{__package__}.{folder}.{module.name}").EXERCISES
    return found


def all_exercises() -> dict[str, Exercise]:
    return exercises_in("with_numpy") | exercises_in("with_torch")


def judge(exercise: Exercise, answer: Answer) -> str:
    if not callable(answer):
        return f"Not yet. Pass the function or class itself, not a {type(answer).__name__}."
    outcomes: list[Any] = []  # for each call, its result or its error
    for arguments in exercise.inputs:
        copies = copy.deepcopy(arguments)
        try:
            outcomes.append(exercise.result(answer, copies))
        except Mistake as mistake:
            return f"Not yet. {mistake}"
        except Exception as error:
            if wording.is_stub(error):
                return wording.NOT_ATTEMPTED
            outcomes.append(error)
            continue
        names = wording.argument_names(answer, arguments)
        for name, before, after in zip(names, arguments, copies, strict=True):
            if changed(before, after) and not exercise.in_place:
                return f"Not yet. Your code changed the caller's {name}. Work on a copy of it."

    expected = exercise.results(exercise.solution)
    if not (found := faults(outcomes, expected)):
        pairs = zip(chain(*outcomes), chain(*expected), strict=True)
        if any(wanted.size and wanted.dtype == bool != got.dtype for got, wanted in pairs):
            return "Not yet. Give True and False, not 1 and 0, which as an index mean positions."
        return "Correct."
    for advice, wrong in exercise.mistakes.items():
        if not faults(outcomes, exercise.results(wrong)):
            return f"Not yet. {advice}"
    return f"Not yet. {_smallest_failure(exercise, answer, outcomes, expected, found)}"


def faults(outcomes: list[Any], expected: Results) -> Faults:
    found = {}
    for call, outcome in enumerate(outcomes):
        if isinstance(outcome, Exception):
            found[call] = (type(outcome).__name__, 0)
            continue
        for part, (got, wanted) in enumerate(zip(outcome, expected[call], strict=True)):
            if not agree(got, wanted, [result[part] for result in expected]):
                found.setdefault(call, ("values" if got.shape == wanted.shape else "shape", part))
    return found


def _smallest_failure(
    exercise: Exercise, answer: Answer, outcomes: list[Any], expected: Results, found: Faults
) -> str:
    names = exercise.parts or ["the result"]
    calls = sorted(found, key=lambda i: len(repr(exercise.inputs[i])) + expected[i][0].size)
    # A small case can fail for another reason, so it must fail as the largest does.
    call = next(i for i in calls if found[i] == found[calls[-1]])
    inputs, part = wording.show_call(answer, exercise.inputs[call]), found[call][1]
    if isinstance(outcomes[call], Exception):
        right = wording.labelled("right", expected[call][0])
        return f"{wording.explain(outcomes[call])}\n{inputs}\nFor {names[0]}:\n{right}"

    others = [i for i, outcome in enumerate(outcomes) if i != call and isinstance(outcome, list)]
    pairs = [(outcomes[i][part], expected[i][part]) for i in [call, *others]]
    said, shown = departure(names[part], pairs)
    lines = said.splitlines()
    if passed := len(outcomes) - len(found):
        lines.append(f"It passes {passed} of the {len(outcomes)} cases tried.")
    return "\n".join([*lines, inputs, shown])


def values(result: Any) -> NDArray[Any]:
    """A new array of the numbers or strings in ``result``."""
    if is_tensor(result):
        result = np.reshape(result.tolist(), tuple(result.shape))
    if isinstance(result, list | tuple):
        result = [values(item) for item in result]
        if len({(item.shape, item.dtype.kind == "U") for item in result}) > 1:
            raise Mistake("The items of the result differ in shape or kind, so it is no array.")
    array = np.array(result)
    if array.dtype == object:  # as a table of mixed columns gives
        array = np.array(array.tolist())
    if array.dtype.kind not in "biufcU":
        raise Mistake(f"The result should hold numbers or text, not a {type(result).__name__}.")
    return array


def changed(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray) or is_tensor(before):
        return repr(before.tolist()) != repr(after.tolist())  # as text, NaN equals NaN
    if isinstance(before, dict):
        return changed(list(before.items()), list(after.items()))
    if isinstance(before, list | tuple):
        return len(before) != len(after) or any(map(changed, before, after))
    return isinstance(before, set | str | int | float) and repr(before) != repr(after)
