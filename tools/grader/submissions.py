"""Find each student's notebook, and mend a copy of it so that nbgrader accepts it."""

import fnmatch
import json
import os
import re
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell
from nbgrader.utils import is_grade, is_solution

NEW_CELL = {"code": new_code_cell, "markdown": new_markdown_cell, "raw": new_raw_cell}
LITTER = [".*", "__MACOSX", "__pycache__", "*Zone.Identifier"]


class NotGraded(Exception):
    """Says why a submission has no mark, and what to do."""


def released(assignment: str) -> Path:
    (path,) = Path("release", assignment).glob("*.ipynb")
    return path


def assignments() -> list[str]:
    return sorted({path.parent.name for path in Path("release").glob("*/*.ipynb")})


def files_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(fnmatch.filter(path.relative_to(folder).parts, junk) for junk in LITTER)
    ]


def write_whole(path: Path, content: bytes) -> None:
    """Or not at all, if the disk is full or the command is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(draft := path.with_name(f".{path.name}.partial"), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def copy_other_files(sources: list[Path], folder: Path) -> None:
    """All but notebooks, and links, which could lead anywhere. Later sources win."""
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        for path in files_in(source):
            if path.suffix != ".ipynb" and not path.is_symlink():
                write_whole(folder / path.relative_to(source), path.read_bytes())


def read_cells(path: Path) -> list[NotebookNode]:
    """Keep only each cell's type, text and names, so that other damage is harmless."""
    try:
        return [_read_cell(cell) for cell in json.loads(path.read_bytes())["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise NotGraded(
            f"{path.name} is cut short, or is not a notebook ({error}). Ask for it again."
        ) from error


def _read_cell(cell: dict[str, Any]) -> NotebookNode:
    source = "".join(cell.get("source") or "").replace("\r\n", "\n")
    attached = cell.get("attachments") or {}

    def embedded(link: re.Match[str]) -> str:
        """As part of the text, a picture survives joining, and shows in an <img> too."""
        if not (forms := attached.get(link[1]) or attached.get(unquote(link[1]))):
            return f"missing-picture-{link[1]}"
        return f"data:{max(forms)};base64,{''.join(''.join(forms[max(forms)]).split())}"

    names = "".join(f"{re.escape(name)}|" for name in sorted(attached, key=len, reverse=True))
    if cell["cell_type"] != "code":
        source = re.sub(rf"(?<=[(<=\"'])attachment:({names}[^\s)>\"']+)", embedded, source)
    known = (cell.get("metadata") or {}).get("nbgrader") or {}
    return NotebookNode(
        cell_type=cell["cell_type"] if cell["cell_type"] in NEW_CELL else "raw",
        source=source,
        id=cell.get("id"),
        grade_id=known.get("grade_id"),
        checksum=known.get("checksum"),
    )


def words(cell: NotebookNode) -> str:
    return " ".join(cell.source.split())


def assignment_of(cells: list[NotebookNode]) -> str | None:
    """Go by the text, because assignments use the same names for their cells."""
    texts = {words(cell) for cell in cells}
    shared = {
        path: sum(words(cell) in texts for cell in read_cells(path) if cell.grade_id != "setup")
        for path in [*map(released, assignments()), *Path("versions").glob("*/*.ipynb")]
    }
    best = max(shared, key=shared.__getitem__)
    return best.parent.name if shared[best] else None


def find_notebook(folder: Path) -> Path:
    read = {}
    for path in (path for path in files_in(folder) if ".ipynb" in path.name.lower()):
        # A broken .ipynb may be the one that counts. Of other files, only notebooks matter.
        with suppress(*[] if path.suffix.lower() == ".ipynb" else [NotGraded]):
            read[path] = read_cells(path)
    if not read:
        raise NotGraded(f"{folder} holds no .ipynb file. Unpack any archive, or ask for the file.")
    versions = {
        tuple(cell.source for cell in cells): path
        for path, cells in read.items()
        if assignment_of(cells) == folder.name
    }
    names = " and ".join(str(path.relative_to(folder)) for path in versions.values() or read)
    if not versions:
        raise NotGraded(f"This assignment is not in {names}. Ask for the right notebook.")
    if len(versions) > 1:
        raise NotGraded(f"{names} differ. Leave only the one that counts in {folder}.")
    return versions.popitem()[1]


# Mending it. Here a cell's grade_id says which given cell it is, and is None for a student's own.


def name_of(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id") or cell.get("id") or words(cell)


def identify(cells: list[NotebookNode], given: dict[str, NotebookNode]) -> list[str]:
    """Name the given cells by their metadata, or else by their id, or else by their text."""
    by_id = {cell.id: name for name, cell in given.items() if "id" in cell}
    by_text = {words(cell): name for name, cell in given.items() if not is_solution(cell)}
    named = {cell.grade_id for cell in cells}
    found = 0
    for cell in cells:
        if cell.grade_id not in given:
            name = by_id.get(cell.id) or by_text.get(words(cell))
            cell.grade_id = None if name in named else name
            found += bool(cell.grade_id and "nbgrader" in given[cell.grade_id].metadata)
    return [f"put back the metadata of {found} of the given cells"] if found else []


def after_previous(cells: list[NotebookNode], earlier: list[str]) -> int:
    """The place after the last of these given cells that the student still has."""
    places = {cell.grade_id: place + 1 for place, cell in enumerate(cells)}
    return next((places[name] for name in reversed(earlier) if name in places), 0)


def restore_given(cells: list[NotebookNode], given: dict[str, NotebookNode]) -> list[str]:
    """Leave exactly one of each cell that is not an answer, and put each test after its answer."""
    notes, order = [], list(given)
    for position, (name, original) in enumerate(given.items()):
        if is_solution(original):
            continue
        copies, code = [c for c in cells if c.grade_id == name], original.cell_type == "code"
        for cell in copies:
            if words(cell) != words(original):
                # It may hold an import or an answer, so it stays, as a cell of the student's own.
                own = NotebookNode({**cell, "grade_id": None})
                cells.insert(index(cells, cell) + (0 if code else 1), own)
                cell.source = original.source
                notes.append(f"restored {name}, and kept the student's edited cell beside it")
        if len(copies) != 1:
            notes.append(f"removed a copy of {name}" if copies else f"put back {name}")

        answer = order[position - 1] if position else ""
        follows_answer = bool(answer) and is_solution(given[answer])
        start = next((i for i, c in enumerate(cells) if c.grade_id == answer), 0)
        placed = [c for c in copies if not (code and follows_answer and index(cells, c) < start)]
        cells[:] = [c for c in cells if c.grade_id != name or (placed and c is placed[0])]
        if not placed:
            notes += [f"moved {name} below its answer"] if copies else []
            at = after_previous(cells, order[:position])
            while follows_answer and at < len(cells) and not cells[at].grade_id:
                at += 1  # an answer may go on in cells of the student's own
            cells.insert(at, NotebookNode({**original, "grade_id": name}))
    return notes


def restore_answers(cells: list[NotebookNode], given: dict[str, NotebookNode]) -> list[str]:
    """Leave exactly one cell for each answer, and lose nothing that the student wrote."""
    notes, order = [], list(given)
    for position, (name, stub) in enumerate(given.items()):
        if not is_solution(stub):
            continue
        copies = [cell for cell in cells if cell.grade_id == name]
        names = [cell.grade_id for cell in cells]
        start = after_previous(cells, order[:position])
        end = next((i for i in range(start, len(cells)) if names[i] not in (None, name)), None)
        nearby = [
            c for c in cells[start:end] if not c.grade_id and words(c) not in ("", words(stub))
        ]

        written = [cell for cell in copies if words(cell) not in ("", words(stub))]
        if stub.cell_type != "code" and nearby:
            notes.append(f"took {name} from all the cells below its task")
            written = sorted(written + nearby, key=lambda cell: index(cells, cell))
        elif not written and (written := [c for c in nearby if c.cell_type == "code"]):
            notes.append(f"took {name} from the cells below its task")
        elif len(copies) > 1:
            how = "kept them in order, so the last definition before the test counts"
            how = how if stub.cell_type == "code" else "joined them"
            how = (
                how
                if len({words(cell) for cell in written}) > 1
                else "took the one with work in it"
            )
            notes.append(f"found {len(copies)} copies of {name}, and {how}")
        elif not copies:
            notes.append(f"put back {name}, with no answer in it")

        if not written:
            # A stub that we add must not replace a function that is defined further up.
            source = "# Not found." if stub.cell_type == "code" else stub.source
            written = copies[:1] or [NotebookNode(source=source, cell_type=stub.cell_type)]
            if not copies:
                cells.insert(start, written[0])
        if stub.cell_type != "code":
            # Code of the student's own is quoted, and also stays, since later cells may need it.
            staying = [c for c in written if c.cell_type == "code" and not c.get("grade_id")]
            texts = [
                f"````\n{c.source}\n````" if c.cell_type == "code" else c.source for c in written
            ]
            joined = NotebookNode(source="\n\n".join(dict.fromkeys(texts)), cell_type="markdown")
            cells.insert(index(cells, written[0]), joined)
            copies += [c for c in written if all(c is not other for other in staying)]
            written = [joined]
        if written[0].cell_type != stub.cell_type:
            notes.append(f"made {name} a {stub.cell_type} cell again")
        spare = {id(cell) for cell in copies} - {id(cell) for cell in written}
        cells[:] = [cell for cell in cells if id(cell) not in spare]
        for cell in written:
            cell.grade_id = None
        written[0].update(grade_id=name, cell_type=stub.cell_type)
    return notes


def index(cells: list[NotebookNode], cell: NotebookNode) -> int:
    """Unlike ``list.index``, this tells equal cells apart."""
    return next(i for i, other in enumerate(cells) if other is cell)


def repair(path: Path, handed_out: NotebookNode) -> tuple[NotebookNode, list[str]]:
    """Return a submission as a notebook that nbgrader accepts, and what was done to it."""
    cells, given = read_cells(path), {name_of(cell): cell for cell in handed_out.cells}
    notes = []
    for step in [identify, restore_given, restore_answers]:
        notes += step(cells, given)
    notes += restore_given(cells, given)  # choosing between copies can leave a test too high up

    notebook = deepcopy(handed_out)
    notebook.cells = []
    for number, cell in enumerate(cells):
        if cell.grade_id is None:
            mended = NEW_CELL[cell.cell_type](cell.source, id=f"student-{number}")
        else:
            mended = deepcopy(given[cell.grade_id])
            if is_solution(mended) and words(cell) != words(mended):
                mended.source = cell.source
        notebook.cells.append(mended)
    return notebook, notes


def work_in(cells: list[NotebookNode]) -> dict[str, list[str]]:
    """For each answer and each test, what the student wrote since the task before it began."""
    work: dict[str, list[str]] = {}
    written: list[str] = []
    was_answered = False
    for cell in cells:
        is_own = "nbgrader" not in cell.metadata
        if was_answered and not (is_own or is_solution(cell) or cell.cell_type == "code"):
            written, was_answered = [], False
        if (is_own or is_solution(cell)) and cell.source.strip():
            written.append(cell.source.strip())
        if not is_own and (is_solution(cell) or is_grade(cell)):
            work[name_of(cell)] = written  # later cells of this task still add to it
            was_answered = was_answered or is_solution(cell)
    return work
