"""Keep what the build makes of each page, so that an edit costs only its own page's work."""

import hashlib
import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from tools.contents import ROOT, Book

T = TypeVar("T")
SHARED = ["tools/**/*.py", "book/_ext/*.py", "book/_static/diagrams/*", "book/*.bib", "*.txt"]


@cache
def tools_checksum() -> str:
    """Of the code and the files that every page's result may depend on."""
    files = sorted(file for pattern in SHARED for file in ROOT.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def remembered(book: Book, kind: str, sources: list[Path], make: Callable[[], T]) -> T:
    """What ``make`` returned last time, if neither its sources nor the tools have changed."""
    contents = [f"{book}{tools_checksum()}".encode(), *(file.read_bytes() for file in sources)]
    key = hashlib.sha256(b"".join(contents)).digest()
    file = book.root / "_build/memo" / kind / f"{sources[0].name}.pickle"
    if file.exists() and (stored := file.read_bytes()).startswith(key):
        return pickle.loads(stored.removeprefix(key))
    file.parent.mkdir(parents=True, exist_ok=True)
    (draft := file.with_suffix(".partial")).write_bytes(key + pickle.dumps(result := make()))
    draft.replace(file)
    return result
