"""How cells become numbers or words, for files and for frames."""

import contextlib
import re
import unicodedata
import warnings
from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from urbf_tutorial._checks import DataNotice

NUMBER = {  # by decimal mark; the other mark, a space or an apostrophe may group thousands
    mark: rf"[-+−]?(?=[{mark}]?\d)(?:\d*+|[1-9]\d?\d?(?:[{other} \xa0\u202f'’]\d{{3}})+)"
    rf"(?:[{mark}·]\d*+)?(?:[eE][-+−]?\d++)?"
    for mark, other in [(".", ","), (",", ".")]
}
PLAIN = {m: str.maketrans(dict.fromkeys(".,'’ \xa0\u202f") | {m: ".", "·": "."}) for m in NUMBER}
ANY_NUMBER = re.compile("|".join(NUMBER.values()), re.ASCII)
# A sign, a currency, a number and a unit. "1st" and "2B" are names, and "2 B" is an amount.
UNIT = r"(?!(?:st|nd|rd|th)$|(?<=\d)[A-Z]$)(?:[^\W\d_]|[%‰°$€£¥₹])[^\s\d]{0,11}[23]?"
AMOUNT = re.compile(rf"([-−]?)([A-Z]{{0,2}}[$€£¥₹])? ?({ANY_NUMBER.pattern})\s?({UNIT})?")
CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s?([AaPp][Mm])?")
CODE = re.compile(r"[^\W\d][\w -]*|\d+(?:[A-Z]|st|nd|rd|th)|[\da-f-]{32,}")  # S12, 1A, a hash
ROW_NUMBERS = r"#|id|index|no\.?|nr\.?|row ?(names?|number)?|unnamed: 0"
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}\.?"
DAY, YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:\d{4}|\d\d)"
NO_YEAR = re.compile(rf"{DAY}-{MONTH}|{MONTH} \d\d")
IN_DIGITS = r"^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b"
DATE = re.compile(
    rf"(?:\d{{4}}(?:[-/.]\d\d?[-/.]\d\d?|[-/]\d\d?)|{IN_DIGITS}|(?:[A-Za-z]{{3,9}}\.?,? )?"
    rf"(?:{DAY}[- ]{MONTH},?[- ]{YEAR}|{MONTH}(?: {DAY},? {YEAR}|,? \d{{4}}|-{YEAR})))(?:,?[T ].*)?"
)
warn = partial(warnings.warn, category=DataNotice, stacklevel=2)


class Unreadable(ValueError):
    """A cell is not what its column holds."""

    def __init__(self, column: pd.Series, line: Any, kind: str, fix: str) -> None:
        self.line, self.kind, self.cell = line, kind, column[line]
        super().__init__(
            f"expected {kind} on line {line} in column {column.name!r}, got {self.cell!r:.60}. "
            f"{fix}. Or name the column in categories=, or list the other inputs in columns="
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return ValueError, self.args  # so that it can leave a worker process


def key(name: object) -> str:
    """A name as it is compared."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).removeprefix("# ")


def kind_of(column: pd.Series) -> str:
    """What most cells are. Those that are mostly digits must then read as numbers or as dates."""
    sample = [str(cell).strip() for cell in column.dropna().iloc[:: len(column) // 1000 + 1]]
    if all(map(str.isdigit, sample)) and any(len(c) > 2 and c[0] == "0" for c in sample):
        return "category"  # codes such as 007. Months and hours have only two digits.
    numbers = sum(bool(AMOUNT.fullmatch(c) or CLOCK.fullmatch(c) or c[:1] == "=") for c in sample)
    dates = sum(bool(DATE.fullmatch(c) or NO_YEAR.fullmatch(c)) for c in sample)
    others = (c for c in sample if not CODE.fullmatch(c))
    digits = sum(sum(map(str.isdigit, c)) >= max(1, sum(map(str.isalpha, c))) for c in others)
    if 2 * max(numbers, dates, digits) < len(sample):
        return "category"
    return "date" if dates > numbers else "number"


def is_identifier(column: pd.Series) -> bool:
    """Whether it numbers the rows, or has words that never repeat, or seldom do."""
    if column.dtype.kind in "fM":
        is_named = re.fullmatch(ROW_NUMBERS, key(column.name)) and column.dtype == float
        return bool(is_named and column.is_unique and (column % 1 == 0).all())
    distinct, rows = column.nunique(), column.count()
    return distinct == rows > 2 or distinct > max(10, rows / 2)


def spelling(word: str) -> str:
    """What the spellings of one word share. In a short code, such as AA or Aa, case may matter."""
    return key(word) if len(word.strip()) > 2 else word.strip()


def as_words(column: pd.Series, as_written: bool) -> pd.Series:
    """A Categorical, in which each word has its most common spelling."""
    words = column.map(str, na_action="ignore")
    counts = words.groupby(words).size().sort_values(ascending=False, kind="stable")
    usual = counts.index.to_series()
    if twins := sorted(usual[usual.map(key).duplicated(keep=False)]):
        usual = usual if as_written else usual.groupby(usual.map(spelling)).transform("first")
        count = "as different" if usual[twins].is_unique else "as one, unless made categories"
        warn(f"column {column.name!r} has {twins!s:.100}, which count {count}")
    return words.map(usual).astype("category")


def decimal_mark(cells: pd.DataFrame) -> str:
    """That of the first cell with only one reading, if there is one."""
    marked = (c for c in cells.to_numpy().flat if isinstance(c, str) and ("." in c or "," in c))
    numbers = (found[3] for found in map(AMOUNT.fullmatch, marked) if found)
    readings = ([mark for mark in NUMBER if re.fullmatch(NUMBER[mark], c)] for c in numbers)
    return next((marks[0] for marks in readings if len(marks) == 1), "")


def amounts(column: pd.Series, mark: str) -> pd.DataFrame:
    """For each cell, its value, its unit and its digits, or NaN if it is no number or time."""
    with contextlib.suppress(TypeError, ValueError):  # plain digits need no check cell by cell
        text = " ".join(cell for cell in column.tolist() if isinstance(cell, str))
        if re.fullmatch(r"[-+\d ]*+" if mark == "," else r"[-+.\deE ]*+", text, re.ASCII):
            return pd.DataFrame({"value": column.astype(float), "unit": "", "digits": column})
    rows = [_amount(str(cell).strip(), mark if isinstance(cell, str) else ".") for cell in column]
    return pd.DataFrame(rows, column.index, ["value", "unit", "digits"])


def _amount(cell: str, mark: str) -> tuple[float, str, str]:
    if time := CLOCK.fullmatch(cell):
        hours, minutes, seconds, half = time.groups("")
        hour = int(hours) % 12 + 12 * (half[0] in "Pp") if half else int(hours)
        unit = "hours:minutes:seconds" if seconds and not half else "hours:minutes"
        return hour + int(minutes) / 60 + float(seconds or 0) / 3600, unit, ""
    sign, money, digits, unit = found.groups("") if (found := AMOUNT.fullmatch(cell)) else [""] * 4
    if not re.fullmatch(NUMBER[mark], sign + digits):
        return np.nan, "", digits
    value = float((sign + digits).translate(PLAIN[mark]).replace("−", "-"))
    return value, money + (unit.removesuffix("s") if len(unit) > 3 else unit), digits


def as_numbers(column: pd.Series, given: str, shown: str, usual: str) -> tuple[pd.Series, str]:
    """The values and their unit, by the decimal mark that is given, shown elsewhere, or usual."""
    mark = given or shown or usual
    cells = amounts(column.dropna().astype(object), mark or ".")
    for line in cells.index[~np.isfinite(cells.value.astype(float))]:
        fix = "Correct it or name it in missing=; delete a row of units, a second header or a note"
        if str(column[line]).startswith(("=", "#")):
            fix = "If it is a formula, correct it, or let a spreadsheet program compute and save it"
        elif ANY_NUMBER.fullmatch(str(column[line])):
            fix = f"The decimal mark is {mark or '.'!r}: use one throughout, or pass decimal="
        raise Unreadable(column, line, "a finite number, such as -1.5 or 12 kg,", fix)
    unit = next(iter(Counter(cells.unit.tolist()).most_common(1)), [""])[0]
    for line in cells.index[cells.unit != unit]:
        fix = "Write all like 0:48:30, as 48:30 may be minutes" if ":" in unit else "Use one unit"
        raise Unreadable(column, line, f"an amount in {unit or 'no unit'}, like the others,", fix)
    # Thousands are never assumed from a lone mark. Nor are decimals, beside whole numbers.
    text = "\n".join(cells.digits[[isinstance(c, str) for c in column.dropna()]].tolist())
    trusted = mark if shown or not re.search(r"(?m)^[-+−]?\d{1,3}$", text) else ""
    unclear = re.search(rf"(?m)^[-+−]?[1-9]\d?\d?[{'.,'.replace(trusted, '')}]\d{{3}}$", text)
    if unclear and not given and not re.search(r"\d[.,]\d{3}[.,]\d", text):
        fix = 'That mark could mean thousands or decimals: pass decimal="." or decimal=","'
        raise Unreadable(column, cells.digits.eq(unclear[0]).idxmax(), "a clear number", fix)
    return cells.value.astype(float).reindex(column.index).rename(column.name), unit
