"""Run the chapters side by side, and keep each run until something that it depends on changes.

That is the chapter's code, the library, the installed packages, and the data that it reads.
"""

import hashlib
import json
import os
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

import joblib
import nbformat
import psutil
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from tools.running.kernel import execute
from tools.source.cells import cells_of, tags
from tools.source.contents import FILES, Book
from tools.source.writing import write_whole

# The cells before and after a chapter's own, and what is added to an explorable and to a figure.
BEGIN = "import os, sys; sys.path.append(os.environ['URBF_ROOT'])"
WATCH = "; import tools.running.watch; tools.running.watch.watch_downloads()"
REPORT = "from tools.running.watch import report; report()"
EMBED = "\nfrom tools.running.embed import embed as _embed; _embed(**explorable)"
DRAW_TWICE = "from tools.running.narrow import draw_next_figure_twice as _twice; _twice()\n"
IN_A_RUN = ["embed", "kernel", "narrow", "runs", "watch"]
CHAPTER_BYTES = 2**30


def run_file(book: Book, chapter: Path) -> Path:
    return book.root / "_build/runs" / Path(chapter.parent.name, chapter.name)


def sealed_checks(book: Book, chapter: Path) -> dict[str, str]:
    """For each check that the chapter's last run defined, the text that ``load_check`` takes."""
    return json.loads(run_file(book, chapter).read_bytes())["metadata"]["checks"]


def fill_outputs(notebook: NotebookNode, file: Path) -> None:
    """Give the code cells their outputs from a run. Tags and captions stay the notebook's own."""
    ran = nbformat.read(file, as_version=4).cells
    for cell, run in zip(cells_of(notebook, "code"), ran, strict=True):
        cell.outputs, cell.execution_count = run.outputs, run.execution_count


def run_outdated(book: Book, chapters: list[Path], timeout: int = 600) -> None:
    """Run every chapter that needs it. If some fail, the runs of the others are still kept."""
    update = partial(_update, book, _surroundings(), timeout)
    room = min(joblib.cpu_count(), psutil.virtual_memory().available // CHAPTER_BYTES)
    with ThreadPoolExecutor(max(room, 1)) as pool:
        try:
            # The last are the slowest, and would end with the other cores idle.
            failures = list(filter(None, pool.map(update, chapters[::-1])))
        except KeyboardInterrupt:  # the kernels do not get it, and we would wait for them
            for kernel in psutil.Process().children(recursive=True):
                kernel.kill()
            raise
    if failures:
        sys.exit("\n".join(failures))


def _prepared(cell: NotebookNode) -> NotebookNode:
    """With our additions, and only those of its tags that change how it runs."""
    before = DRAW_TWICE if cell.source.rstrip().endswith("plt.show()") else ""
    after = EMBED if "explorable" in tags(cell) else ""
    own = sorted(tags(cell) & {"raises-exception", "skip-execution"})
    return new_code_cell(before + cell.source + after, metadata={"tags": own})


def _surroundings() -> list[str]:
    """What every chapter's output depends on."""
    spec = find_spec("urbf_tutorial")  # importing it would cost seconds
    if spec is None or spec.origin is None:
        sys.exit("The library is not installed. Run `python tools/install.py` first.")
    files = [Path(__file__).with_name(f"{name}.py") for name in IN_A_RUN]
    files += Path(spec.origin).parent.rglob("*")
    packages = sorted({f"{package.name} {package.version}" for package in distributions()})
    return [sys.version, *packages, *_checksums(files)]


def _checksums(paths: Iterable[Path]) -> list[str]:
    files = [file for file in paths if file.is_file() and "__pycache__" not in file.parts]
    return sorted(f"{file.name} {hashlib.sha256(file.read_bytes()).hexdigest()}" for file in files)


def _is_current(file: Path, key: str) -> bool:
    record = json.loads(file.read_bytes())["metadata"] if file.exists() else {}
    if record.get("key") != key:
        return False
    if not record["wanted"]:
        return True
    from urbf_tutorial.data.downloads import Download

    if any(Download(*download).at_hand() != got for download, got in record["wanted"]):
        return False
    if all(got for _, got in record["wanted"]):
        return True
    print(f"{file.stem} lacked some data. `python -m urbf_tutorial fetch` downloads them.")
    return not os.getenv("URBF_REQUIRE_PMLB")


def _update(book: Book, surroundings: list[str], timeout: int, chapter: Path) -> str | None:
    """Run a chapter if it needs it, and return what went wrong."""
    cells = list(map(_prepared, cells_of(nbformat.read(chapter, as_version=4), "code")))
    code = json.dumps([(cell.source, cell.metadata) for cell in cells])
    read = _checksums(book.files.rglob("*")) if FILES in code else []
    key = hashlib.sha256(json.dumps([surroundings, read, code]).encode()).hexdigest()
    if _is_current(file := run_file(book, chapter), key):
        return None
    begin = new_code_cell(BEGIN + WATCH * ("urbf_tutorial" in code))
    notebook = new_notebook(cells=[begin, *cells, new_code_cell(REPORT)])
    start = time.monotonic()
    try:
        execute(book, notebook, timeout)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        return f"{file.stem} failed: {error}"
    del notebook.cells[0]
    notebook.metadata.update(json.loads(notebook.cells.pop().outputs[0].text))
    # A warning may be a passing one, as when matplotlib builds its font cache: run again next time.
    warned = any(out.get("name") == "stderr" for cell in notebook.cells for out in cell.outputs)
    notebook.metadata["key"] = None if warned else key
    write_whole(file, nbformat.writes(notebook))
    print(f"ran {file.stem} in {time.monotonic() - start:.0f} s", flush=True)
    return None
