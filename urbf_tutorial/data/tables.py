"""Your own data, from a spreadsheet or a text file as people save them."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from urbf_tutorial import _checks
from urbf_tutorial.data import _values
from urbf_tutorial.data._cells import key, read_cells
from urbf_tutorial.data._header import check_rows, header_and_body, positions

GAPS = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?"]
NO_NUMBER = ["na", "None", "none", "-"]  # among words, these could be a category
ROW_NUMBERS = re.compile(r"#|id|index|no\.?|nr\.?|row ?(names?|number)?|unnamed: 0")
SUMMARIES = [
    case(word) + colon
    for word in ["total", "totals", "grand total", "subtotal", "sum", "mean", "average"]
    for case in [str.lower, str.upper, str.title, str.capitalize]
    for colon in ["", ":"]
]


def read_table(
    path: str | Path,
    target: str,
    *,
    columns: Sequence[str] | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8-sig",
    missing: float | str | Sequence[float | str] = (),
    categories: Sequence[str] = (),
    dayfirst: bool | None = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a table of numbers, categories and dates from a text or xlsx file.

    Commas, semicolons, tabs, bars or spaces may separate the cells. The header is the row that
    names the target, among the first 100. Titles, ``#`` comments, and empty rows are skipped.
    The limits are 200 MB (50 MB for a workbook, unpacked), 10 million cells and 20,000 columns.

    Args:
        path: A file on this computer.
        target: The column to predict. Letter case and stray spaces do not matter.
        columns: The inputs, in order. By default, all others but row numbers and identifiers.
        decimal: ``"."`` or ``","``. Needed only if the file leaves open what 1,234 or 1.234 means.
        sheet: The sheet's name. Needed only if several sheets have the target.
        encoding: That of a text file, such as ``"cp1252"`` or ``"utf-16"``.
        missing: Codes for a gap in any column, such as ``-200``, besides nothing, NA and ``?``.
        categories: Columns that are categories although they hold numbers.
        dayfirst: Whether 01/02/2024 is in February. Needed only if the file leaves that open.

    Returns:
        The inputs (float64, category or datetime, with NaN for a gap) and the target (float64).

    Raises:
        FileNotFoundError: There is no such file. A URL is never fetched.
        ValueError: The file is too large or ambiguous, a row is too long or too short, or a column
            of numbers holds a word, 5% or $5. The message names the place and what to do.

    Warns:
        UserWarning: A column is left out, rows have no target, or a row looks like a total.

    Example:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "trial.csv")
        ...     _ = path.write_text("Field trial\\n\\nrain;Yield\\n0,5;12\\n1,25;14,5\\n")
        ...     x, y = read_table(path, "yield")
        >>> x.to_dict("list"), y.name, y.tolist()
        ({'rain': [0.5, 1.25]}, 'Yield', [12.0, 14.5])
    """
    if decimal is not None:
        _checks.known("decimal mark", decimal, _values.NUMBER)
    cells, usual_mark = read_cells(Path(path).expanduser(), target, sheet, encoding)
    header, body = header_and_body(cells, target)
    check_rows(header, body, columns is None)
    output, forced = positions(header, target), positions(header, categories)
    inputs = (
        header.index[header != ""].drop(output) if columns is None else positions(header, columns)
    )
    names = header[[*inputs, *output]]
    if len(names) < 2 or not names.is_unique:
        raise ValueError(
            f"expected at least one input and a target, each with its own name, got "
            f"{names.tolist()!s:.500}; change the header or columns="
        )

    codes = pd.Series(missing, dtype=object)
    table = body[names.index].set_axis(names.tolist(), axis=1)
    table = table.mask(table.isin([*GAPS, *codes, *map(str, codes)]))
    plain = table.mask(table.isin(NO_NUMBER)).dropna(subset=table.columns[-1])
    free = names[:-1].drop(forced, errors="ignore").tolist()
    numeric = [
        *(name for name in free if _values.mostly(plain[name], _values.AMOUNT)),
        table.columns[-1],
    ]
    mark = decimal or _values.decimal_mark(plain[numeric], usual_mark)

    def read(name: str) -> pd.Series:
        if name in numeric:
            values = _values.as_numbers(plain[name], mark, bool(decimal))
            return values.mask(values.isin(pd.to_numeric(codes, errors="coerce"))).rename(name)
        if name in free and _values.mostly(plain[name], _values.DATE):
            return _values.as_dates(plain[name], dayfirst)
        words = table[name][plain.index].map(str, na_action="ignore").astype("category")
        spellings = words.cat.categories.to_series()
        if len(twins := spellings[spellings.map(key).duplicated(keep=False)]):
            _warn(f"column {name!r} has {twins.tolist()!s:.100}, which count as different")
        return words

    if (y := read(table.columns[-1]).dropna()).empty:
        raise ValueError(f"expected values in column {y.name!r}, got only gaps")
    if len(lost := table.index.difference(y.index)):
        _warn(f"left out {len(lost)} of {len(table)} rows with no target, from line {lost[0]} on")
    y = y.drop(_totals(body, y))
    plain = plain.loc[y.index]
    x = pd.DataFrame({name: read(name) for name in table.columns[:-1]})
    for name in free if columns is None else []:
        if (empty := x[name].isna().all()) or _only_names_rows(x[name]):
            reason = "is empty" if empty else "looks like an identifier"
            _warn(f"column {x.pop(name).name!r} {reason}, and is left out; columns= would keep it")
    return x.reset_index(drop=True), y.reset_index(drop=True)


def _only_names_rows(column: pd.Series) -> bool:
    if column.dtype == float and ROW_NUMBERS.fullmatch(key(column.name)):
        return column.is_unique and bool((column % 1 == 0).all())
    return column.dtype == "category" and _values.is_identifier(column)


def _totals(body: pd.DataFrame, y: pd.Series) -> list[int]:
    """The last line, if both its label and its target make it a total. Half of that warns."""
    line, rest = y.index[-1], y.iloc[:-1]
    is_sum = len(rest) > 1 and y[line] != 0 and np.isclose(rest.sum(), y[line], 1e-9, 0)
    labelled = body.index[body.isin(SUMMARIES).any(axis=1)]
    if line in labelled and (is_sum or np.isclose(rest.mean(), y[line], 1e-3, 0)):
        _warn(f"line {line} sums up the others, and is left out")
        return [line]
    if 0 < len(labelled) <= max(2, len(y) // 20):
        _warn(f"line {labelled[0]} has a word such as 'total' or 'mean': is it data? It is kept")
    elif is_sum and len(rest) > 3:
        _warn(f"line {line} is the sum of the rest: is it a total?")
    return []


def _warn(message: str) -> None:
    warnings.warn(message, UserWarning, stacklevel=3)
