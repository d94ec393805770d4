"""Read the questions of a chapter, which are plain Markdown behind two kinds of comment.

``<!-- question: NAME -->`` precedes a paragraph, and a lettered list if there are options.
``<!-- answer: NAME -->`` precedes a list that marks each reply ✓ or ✗, and gives the reason.
"""

import re
from dataclasses import dataclass
from itertools import combinations
from string import ascii_uppercase

from nbformat import NotebookNode

from tools.markup import tags

LIST = r"- .+(?:\n.+)*"
QUESTION = re.compile(
    rf"<!-- question: (?P<name>[\w-]+) -->\n\n(?P<stem>(?!- |<).+(?:\n(?!- ).+)*)"
    rf"(?:\n\n(?P<options>{LIST}))?(?=\n\n|\n?\Z)"
)
ANSWER = re.compile(rf"<!-- answer: (?P<name>[\w-]+) -->\n\n(?P<replies>{LIST})")
FOLD = re.compile(
    rf"\n\n<details><summary>(?P<title>.+)</summary>\n\n{ANSWER.pattern}\n\n</details>"
)
MARKER = re.compile(r"<!--\s*(?:question|answer)\b.*", re.IGNORECASE)
OPTION = re.compile(r"- \*\*(\w)\.\*\* (.+)")
REPLY = re.compile(r"- ([✓✗]) \*\*(.+?)\.\*\* (.+)")
NUMBER = r"([−-]?\d+(?:\.\d+)?)(?:/([1-9]\d*))?"
RANGE = re.compile(rf"{NUMBER}(?: ?([±–]) ?{NUMBER})?")


@dataclass(frozen=True)
class Reply:
    """``label`` is an option's letter, numbers, or words that stand for every other number."""

    right: bool
    label: str
    reason: str

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The ends of ``1/3 ± 0.05``, of ``0.9–1.1``, or of ``2``."""
        if not (found := RANGE.fullmatch(self.label.replace("−", "-"))):
            return None
        first, second = (float(found[i] or 0) / int(found[i + 1] or 1) for i in (1, 4))
        return (first, second) if found[3] == "–" else (first - second, first + second)


@dataclass(frozen=True)
class Question:
    """One with no ``options`` asks for a number. ``fold`` titles an answer folded under it."""

    name: str
    text: str
    options: dict[str, str]
    replies: list[Reply]
    fold: str | None


def read_questions(chapter: NotebookNode) -> dict[str, Question]:
    """By name, in order. Raises a ValueError that says how to mend one that is malformed."""
    asked: dict[str, tuple[re.Match[str], bool]] = {}
    answered: dict[str, tuple[re.Match[str], bool]] = {}
    for cell in (cell for cell in chapter.cells if cell.cell_type == "markdown"):
        for marker in MARKER.finditer(cell.source):
            if found := QUESTION.match(cell.source, marker.start()):
                table, tag = asked, "exercise"
            elif found := ANSWER.match(cell.source, marker.start()):
                table, tag = answered, "solution"
            else:
                raise ValueError(
                    f"cannot read `{marker[0]}`. Write `<!-- question: NAME -->` before a paragraph"
                    " and its options, or `<!-- answer: NAME -->` before a list, with a blank line"
                    " between the parts."
                )
            if found["name"] in table:
                raise ValueError(f"`{marker[0]}` occurs twice. Give each question its own name.")
            table[found["name"]] = found, tag in tags(cell)
    for name in sorted(asked.keys() ^ answered.keys()):
        missing = "answer" if name in asked else "question"
        raise ValueError(f"question `{name}`: there is no `<!-- {missing}: {name} -->`.")
    questions = {}
    for name, (question, in_exercise) in asked.items():
        answer, in_solution = answered[name]
        try:
            questions[name] = _read(question, answer)
            if in_exercise and not in_solution:
                raise ValueError(
                    "it is in an exercise, so its answer belongs in a `solution` cell."
                )
            if not in_solution and not questions[name].fold:
                raise ValueError("its answer must be alone in a <details> directly under it.")
        except ValueError as error:
            raise ValueError(f"question `{name}`: {error}") from None
    return questions


def _read(question: re.Match[str], answer: re.Match[str]) -> Question:
    options = _items(question["options"] or "", OPTION, "- **A.** The option.")
    lines = _items(answer["replies"], REPLY, "- ✗ **A.** The reason.")
    replies = [Reply(mark == "✓", label, reason) for mark, label, reason in lines]
    if (count := sum(reply.right for reply in replies)) != 1:
        raise ValueError(f"expected one reply marked ✓, got {count}.")
    if options:
        _check_options([letter for letter, _ in options], replies)
    else:
        _check_numbers(replies)
    fold = FOLD.match(question.string, question.end())
    title = fold["title"] if fold and fold["name"] == question["name"] else None
    text = question[0].partition("\n\n")[2]
    return Question(question["name"], text, {o[0]: o[1] for o in options}, replies, title)


def _items(text: str, pattern: re.Pattern[str], example: str) -> list[tuple[str, ...]]:
    items = []
    for line in text.splitlines():
        if not (found := pattern.fullmatch(line)):
            raise ValueError(f"expected one line such as `{example}`, got `{line}`.")
        items.append(found.groups())
    return items


def _check_options(letters: list[str], replies: list[Reply]) -> None:
    if len(letters) < 2 or not ascii_uppercase.startswith("".join(letters)):
        raise ValueError(f"expected two or more options, lettered from A, got {letters}.")
    if (labels := sorted(reply.label for reply in replies)) != letters:
        raise ValueError(f"expected one reason for each of {letters}, got reasons for {labels}.")


def _check_numbers(replies: list[Reply]) -> None:
    *named, other = replies
    ranges = []
    for reply in named:
        if not (bounds := reply.bounds) or bounds[0] > bounds[1]:
            raise ValueError(
                "it has no options, so expected numbers such as `2`, `1/3 ± 0.05` or `0.9–1.1`,"
                f" got `{reply.label}`."
            )
        ranges.append((bounds, reply.label))
    if other.right or re.search(r"\d", other.label):
        raise ValueError("its last reply must be such as `- ✗ **Any other number.** A hint.`")
    for (lower, first), (upper, second) in combinations(sorted(ranges), 2):
        if upper[0] <= lower[1]:
            raise ValueError(f"`{first}` and `{second}` overlap.")
