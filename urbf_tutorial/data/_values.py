"""A column of cells as numbers or dates, or an error that says why a cell is not one."""

import contextlib
import re
from typing import NoReturn

import numpy as np
import pandas as pd

NUMBER = {  # by decimal mark; the other mark, a space or an apostrophe may group thousands
    mark: rf"[-+−]?(?=[{mark}]?\d)(?:\d*+|[1-9]\d?\d?(?:[{other} \xa0\u202f'’]\d{{3}})+)"
    rf"(?:[{mark}]\d*+)?(?:[eE][-+−]?\d++)?"
    for mark, other in [(".", ","), (",", ".")]
}
ANY_NUMBER = re.compile("|".join(NUMBER.values()), re.ASCII)
AMOUNT = re.compile(rf"[-−$€£¥ ]*(?:{ANY_NUMBER.pattern})\s?[%$€£¥]?|=.*", re.ASCII)
AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d?\d?[.,]\d{3}")
YEAR_FIRST = r"\d{4}[-/]\d\d?(?:[-/]\d\d?(?:[T ].*)?)?"
YEAR_LAST = r"(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)(?: .*)?"
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(rf"{YEAR_FIRST}|{YEAR_LAST}|(?:\d\d?[- ]{MONTH}|{MONTH} \d\d?,?)[- ]\d\d.*")
MOST_CATEGORIES = 255


def mostly(column: pd.Series, pattern: re.Pattern[str]) -> bool:
    sample = column.dropna().iloc[:: len(column) // 1000 + 1]
    return 2 * sum(bool(pattern.fullmatch(str(cell))) for cell in sample) >= len(sample)


def is_identifier(column: pd.Series) -> bool:
    """Whether its values never repeat, seldom do, or are too many to get a neuron each."""
    distinct, rows = column.nunique(), column.count()
    return distinct == rows > 2 or distinct > min(max(10, rows / 2), MOST_CATEGORIES)


def decimal_mark(cells: pd.DataFrame, usual: str) -> str:
    """That of the first cell with only one reading."""
    marked = (c for c in cells.to_numpy().flat if isinstance(c, str) and ("." in c or "," in c))
    readings = ([mark for mark in NUMBER if re.fullmatch(NUMBER[mark], c)] for c in marked)
    return next((marks[0] for marks in readings if len(marks) == 1), usual)


def as_numbers(column: pd.Series, mark: str, is_certain: bool) -> pd.Series:
    text = column[[isinstance(cell, str) for cell in column]]
    with contextlib.suppress(ValueError):  # plain digits need no check cell by cell
        is_plain = re.fullmatch(rf"[-+0-9eE{'.' * (mark == '.')}]*+", "".join(text))
        if is_plain and not np.isinf(values := column.astype(float)).any():
            return values
    fits = text.str.fullmatch(NUMBER[mark or "."], flags=re.ASCII)
    # Thousands are never assumed from a lone mark.
    unclear = text.str.fullmatch(AMBIGUOUS) & (text.str[-4] != mark) & (not is_certain)
    plain = str.maketrans(dict.fromkeys(".,'’ \xa0\u202f") | {mark or ".": ".", "−": "-"})
    values = text[fits & ~unclear].str.translate(plain).astype(float)
    for line, cell in text.drop(values.index[np.isfinite(values)]).head(1).items():
        if unclear[line]:
            fix = 'That mark could mean thousands or decimals: pass decimal="." or decimal=","'
        elif cell.startswith(("=", "#")):
            fix = "If it is a formula, correct it, or let a spreadsheet program compute and save it"
        elif ANY_NUMBER.fullmatch(cell) and not fits[line]:
            fix = f"The decimal mark was taken to be {mark!r}: use one throughout, or pass decimal="
        else:
            fix = (
                "Write a plain number; name it in missing=, or its column in categories=; or "
                "delete the row if it holds units, a header, totals or notes"
            )
        _refuse(column, line, "a finite number", fix)
    return values.combine_first(column.drop(text.index).astype(float))


def as_dates(column: pd.Series, dayfirst: bool | None) -> pd.Series:
    text = column.dropna().astype(str)
    parts = text.str.extract(f"^{YEAR_LAST}$").dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if dayfirst is None and (first != second).any():
        dayfirst = bool((first > 12).any() or ((parts[1] == ".").all() and second.max() <= 12))
        if not dayfirst and second.max() <= 12:
            _refuse(
                column, (first != second).idxmax(), "a clear date", "Pass dayfirst=True or False"
            )
    valid = text.str.fullmatch(DATE) & ~text.index.isin(
        parts.index[(second if dayfirst else first) > 12]
    )
    swapped = text.str.replace(
        r"^(\d\d?)[-/.](\d\d?)[-/.]", r"\2/\1/" if dayfirst else r"\1/\2/", regex=True
    )
    dates = pd.to_datetime(swapped[valid], format="mixed", errors="coerce", utc=True)
    for line in text.index.difference(dates.dropna().index)[:1]:
        _refuse(column, line, "a date like the others", "Correct it, or name it in missing=")
    return dates.dt.tz_localize(None).reindex(column.index)


def _refuse(column: pd.Series, line: object, kind: str, fix: str) -> NoReturn:
    raise ValueError(
        f"expected {kind} on line {line} in column {column.name!r}, got {column[line]!r:.60}. "
        f"{fix}. To leave an input out, list the others in columns="
    )
