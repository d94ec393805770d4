"""The student's and the instructor's notebooks, which need only the installed package."""

import re
from functools import partial
from pathlib import Path
from typing import Literal

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from pybtex import format_from_file

from tools.contents import LAUNCH_BRANCH, Book
from tools.diagrams.markup import embed_diagrams
from tools.markup import CITATION, COMMENT, citation_key, read_chapter, relink, tags
from tools.memo import remembered

Edition = Literal["student", "instructor"]
# Neither edition has the claims: they would fail as soon as a student changed a setting.
BOOK_ONLY = {"claim", "explorable"}
LEFT_OUT = {"student": BOOK_ONLY | {"solution", "teaching-note"}, "instructor": BOOK_ONLY}
LABELS = {"solution": "Solution", "teaching-note": "Teaching note"}

# The package is not on PyPI, where its name could belong to anyone, so only an address will do.
INSTALL = """\
# On Colab, this cell installs the book's library. Elsewhere it does nothing.
import sys

if "google.colab" in sys.modules:
    import subprocess
    from importlib.metadata import version

    library = "git+{repository}@{branch}"
    keep_torch = f"torch=={{version('torch')}}"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", library, keep_torch], check=True)
"""
NO_ADDRESS = """\
# On Colab, this cell looks for the book's library. Elsewhere it does nothing.
import sys
from importlib.util import find_spec

if "google.colab" in sys.modules and not find_spec("urbf_tutorial"):
    print("This copy has no address to install the library from. Ask your instructor for its")
    print("wheel, upload it, and run this in a new cell:  %pip install urbf_tutorial-*.whl")"""


def setup_code(book: Book) -> str:
    if not book.repository:
        return NO_ADDRESS
    return INSTALL.format(repository=book.repository, branch=LAUNCH_BRANCH).strip()


def make_edition(book: Book, chapter: Path, edition: Edition) -> NotebookNode:
    notebook = read_chapter(chapter)
    cells = [cell for cell in notebook.cells if not tags(cell) & LEFT_OUT[edition]]
    cited = {citation_key(found) for cell in cells for found in CITATION.finditer(cell.source)}
    for cell in cells:
        _undress(cell, book)
    cells.insert(1, new_code_cell(setup_code(book), id="setup"))
    if cited:
        cells.append(new_markdown_cell(_references(book, cited), id="references"))
    notebook.cells = cells
    return notebook


def write_edition(book: Book, edition: Edition, folder: Path) -> None:
    folder.mkdir(parents=True)
    for chapter in book.notebooks:
        make = partial(make_edition, book, chapter, edition)
        nbformat.write(remembered(book, edition, [chapter], make), folder / chapter.name)


def _undress(cell: NotebookNode, book: Book) -> None:
    """Take out all that only the book's build understands."""
    label = next((LABELS[tag] for tag in LABELS if tag in tags(cell)), None)
    if cell.cell_type == "code":
        cell.source = f"# {label}\n{cell.source}" if label else cell.source
        cell.outputs, cell.execution_count = [], None
    else:
        text = COMMENT.sub("", CITATION.sub(r"\1", cell.source)).strip()
        text = embed_diagrams(relink(text, lambda name: _address(book, name)))
        cell.source = f"**{label}.**\n\n{text}" if label else text
    cell.metadata = nbformat.from_dict({})


def _address(book: Book, name: str) -> str | None:
    page = next((page for page in book.pages if page.name == name), None)
    if page in book.notebooks:
        return name
    return f"{book.site}/{book.html(page)}" if page and book.site else None


def _references(book: Book, keys: set[str]) -> str:
    file = str(book.root / "book/references.bib")
    entries = format_from_file(file, "plain", citations=sorted(keys), output_backend="plaintext")
    return "## References\n\n" + re.sub(r"(?m)^\[\d+\]", "-", entries.strip())
