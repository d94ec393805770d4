"""What each student's marks were given for, kept in the gradebook so that both change at once."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock
from nbformat import NotebookNode
from nbgrader.api import Grade, Gradebook, MissingEntry, SubmittedAssignment
from nbgrader.utils import compute_checksum
from sqlalchemy import text
from submissions import NotGraded, assignments, files_in, read_cells, work_in
from versions import add_hidden_tests, current

TABLE = "CREATE TABLE IF NOT EXISTS graded_work (name TEXT PRIMARY KEY, record TEXT)"


@contextmanager
def open_class() -> Iterator[Gradebook]:
    """For one command at a time. The system drops the lock when a command dies."""
    lock = FileLock("grade.lock")
    with suppress(TimeoutError):
        lock.acquire(timeout=0)
    if not lock.is_locked:
        raise NotGraded("Another command is at work on this class. Try again when it has ended.")
    try:
        with Gradebook("sqlite:///gradebook.db") as gradebook:
            adopt(gradebook)
            yield gradebook
    finally:
        lock.release()


class Record:
    """Of one student's work on one assignment."""

    def __init__(self, gradebook: Gradebook, assignment: str, student: str) -> None:
        self.gradebook, self.assignment, self.student = gradebook, assignment, student
        self.name = f"{student}/{assignment}"
        query = text("SELECT record FROM graded_work WHERE name = :name")
        self.facts = json.loads(gradebook.db.scalar(query, {"name": self.name}) or "{}")

    def folder(self, step: str) -> Path:
        return Path(step, self.name)

    def save(self, **facts: Any) -> None:
        self.facts |= facts
        row = {"name": self.name, "record": json.dumps(self.facts)}
        self.gradebook.db.execute(text("REPLACE INTO graded_work VALUES (:name, :record)"), row)
        self.gradebook.db.commit()

    @property
    def version(self) -> Path:
        return Path("versions", self.assignment, self.facts["version"])

    def marks(self) -> dict[str, Grade]:
        self.gradebook.db.expire_all()  # nbgrader writes through connections of its own
        try:
            (notebook,) = self.gradebook.find_submission(self.assignment, self.student).notebooks
        except MissingEntry:
            return {}
        return {mark.name: mark for mark in notebook.grades}

    def fingerprint(self, version: Path) -> str:
        """Changes with the student's files, and with the tests of the student's version."""
        cells = add_hidden_tests(nbformat.read(version, as_version=4)).cells
        parts = sorted(compute_checksum(c).encode() for c in cells if "nbgrader" in c.metadata)
        for path in files_in(self.folder("submitted")):
            parts += [os.fsencode(path.name), path.read_bytes()]
        return hashlib.sha256(b"\0".join(parts)).hexdigest()

    def holds(self) -> bool:
        """Whether the marks are for today's points and the latest work, which may be archived."""
        if not self.facts.get("graded") or self.facts["results"] != results(self.marks()):
            return False
        if not files_in(self.folder("submitted")):
            return True
        return self.version.exists() and self.facts["graded"] == self.fingerprint(self.version)

    def withdraw(self, work: dict[str, str], given: dict[str, Grade]) -> list[str]:
        """Take back what was given by hand for another answer, result or number of points."""
        before, earlier = self.facts.get("work", work), self.facts.get("results", {})
        changed = {name for name in work if work[name] != before.get(name)}
        moved = {name for name, now in results(given).items() if now != earlier.get(name)}
        notes = []
        for name, mark in given.items():
            if name in changed | moved and (mark.manual_score is not None or mark.extra_credit):
                notes.append(f"your mark of {mark.score:g} for {name}")
                mark.manual_score = mark.extra_credit = None
        (notebook,) = self.gradebook.find_submission(self.assignment, self.student).notebooks
        for comment in notebook.comments:
            if comment.name in changed and comment.manual_comment:
                notes.append(f"your comment on {comment.name}: {comment.manual_comment}")
                comment.manual_comment = None
        if notes:
            with open("withdrawn.txt", "a", encoding="utf-8") as file:
                file.writelines(f"{self.assignment}, {self.student}: {note}\n" for note in notes)
        return [f"withdrawn: {note}" for note in notes]


def results(given: dict[str, Grade]) -> dict[str, list[float | None]]:
    """Each cell's points, and each test's automatic mark."""
    return {
        name: [mark.max_score, mark.auto_score if mark.cell.cell_type == "code" else None]
        for name, mark in given.items()
    }


def digests(cells: list[NotebookNode]) -> dict[str, str]:
    return {key: hashlib.sha256(ascii(w).encode()).hexdigest() for key, w in work_in(cells).items()}


def adopt(gradebook: Gradebook, *only: SubmittedAssignment) -> None:
    """Class folders of formats 1 and 2 kept these facts in files, in autograded/ or repaired/."""
    gradebook.db.execute(text(TABLE))
    for submission in only or [one for known in gradebook.assignments for one in known.submissions]:
        record = Record(gradebook, submission.name, submission.student.id)
        if record.facts or record.assignment not in assignments():
            continue
        facts = {"graded": "unknown", "results": results(record.marks())}
        for folder in map(record.folder, ["autograded", "repaired"]):
            with suppress(OSError, ValueError):
                facts |= json.loads((folder / "grade-record.json").read_bytes())
            with suppress(StopIteration, NotGraded):
                plain = read_cells(path := next(folder.glob("*.ipynb")))
                cells = nbformat.read(path, as_version=4).cells
                facts["work"] = digests(nbformat.from_dict([*map(dict.__or__, cells, plain)]))
        latest = current(record.assignment)
        kept = latest.parent.glob("*.ipynb")  # format 1 names no version
        same = (path for path in kept if record.fingerprint(path) == facts["graded"])
        record.save(**{"version": next(same, latest).name} | facts)
