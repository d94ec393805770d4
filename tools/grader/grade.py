"""Grade every submission in this folder, report on each student, and write grades.csv.

Each answer is read from submitted/STUDENT/ASSIGNMENT/, which is never changed. Run this again after
marking by hand, or whenever a student hands in again: only what has changed is graded anew.
"""

# This folder is copied into the course kit, so it may import nothing from the rest of tools/.

import logging
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from marking import grade, write_feedback
from nbgrader.api import Gradebook
from records import Record, open_class
from reports import Export, row, students
from submissions import NotGraded, assignments, files_in, read_cells, released
from traitlets.config import Config, PyFileConfigLoader
from upload import fill


def report(record: Record, options: Namespace, config: Config) -> bool:
    """Bring one student up to date, and print the result. Return whether it could be graded."""
    name, is_current = Path(released(record.assignment).name), False
    with suppress(OSError, NotGraded):
        is_current = record.holds() and bool(read_cells(record.folder("autograded") / name))
    is_due = record.folder("submitted").exists() and (options.again or not is_current)
    if is_due or not (is_current or record.holds()):
        (record.folder("feedback") / name.with_suffix(".html")).unlink(missing_ok=True)
    if is_due:
        grade(record, config, options.as_current)

    result, given, notes = row(record), record.marks(), [*record.facts.get("notes", [])]
    if lost := sorted(k for k, m in given.items() if m.auto_score == m.score == 0 < m.max_score):
        notes.append(f"no points for {', '.join(lost)}")
    if options.feedback and result["status"] == "final":
        write_feedback(record, config)
        notes.append(f"feedback: {record.folder('feedback')}")
    elif options.feedback:
        notes.append("no feedback until all is marked")
    mark = "NO MARK YET" if result["score"] is None else "{score:g} of {max_score:g}"
    print(f"  {record.student}: {mark.format(**result)}, {result['status']}", *notes, sep="\n    ")
    return not any(m.needs_manual_grade and m.cell.cell_type == "code" for m in given.values())


def report_all(gradebook: Gradebook, options: Namespace) -> list[bool]:
    """For each submission, whether all went well. A failure stops no other."""
    complete, config = [], PyFileConfigLoader("nbgrader_config.py", os.getcwd()).load_config()
    for name in [options.assignment] if options.assignment else assignments():
        asked = (one for one in students(gradebook) if options.student in (None, one))
        records = (Record(gradebook, name, student) for student in asked)
        handed_in = [one for one in records if one.folder("submitted").exists() or one.marks()]
        print(f"{name}: {len(handed_in)} handed in")
        for record in handed_in:
            try:
                complete.append(report(record, options, config))
            except Exception as problem:
                logging.exception("on %s", record.name)
                gradebook.db.rollback()
                is_known = isinstance(problem, NotGraded | OSError)
                cause = problem if is_known else f"{problem!r}: see grade.log."
                failed = "NO FEEDBACK" if record.holds() else "NOT GRADED"
                print(f"  {record.student}: {failed}. {cause}")
                complete.append(False)
    for path in files_in(Path("submitted", options.student or "")):
        if len(path.parts) < 4 or path.parts[2] not in assignments():
            print(f"NOT GRADED: {path}. Move it into submitted/STUDENT/ASSIGNMENT/.")
            complete.append(False)
    if not complete:
        print("Found nothing to grade. Save each answer in submitted/STUDENT/ASSIGNMENT/.")
    return complete


@contextmanager
def kernels_quiet() -> Iterator[None]:
    """A kernel writes to our terminal, with a traceback if it is interrupted."""
    terminal = os.dup(2)
    with open("grade.log", "wb") as log:
        os.dup2(log.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(terminal, 2)
        os.close(terminal)


def grade_class(gradebook: Gradebook, options: Namespace) -> bool:
    try:
        with kernels_quiet():
            complete = report_all(gradebook, options)
    except KeyboardInterrupt:
        gradebook.db.rollback()
        complete = []
        print("\nInterrupted. The students above are done. Run this again to go on.")
    try:
        Export().export(gradebook)
    except OSError as error:
        raise NotGraded(f"The marks' files are OUT OF DATE ({error}). Close them.") from error
    print("The marks are in grades.csv, and for a spreadsheet in grades-to-view.xlsx.")
    if options.into and complete:
        complete.append(fill(gradebook, options.assignment, options.into, options.column))
    return bool(complete) and all(complete)


def main(arguments: list[str], caller: Path = Path()) -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("assignment", nargs="?", choices=assignments(), help="if not all of them")
    parser.add_argument("--student", help="only this folder of submitted/")
    parser.add_argument("--again", action="store_true", help="also grade what has not changed")
    parser.add_argument("--feedback", action="store_true", help="write a page for each student")
    parser.add_argument("--as-current", action="store_true", help="ignore the student's version")
    parser.add_argument("--into", type=caller.joinpath, help="a gradebook from Moodle or Canvas")
    parser.add_argument("--column", help="its heading for the marks, if not the assignment's name")
    options = parser.parse_args(arguments)
    options.again |= options.as_current
    if options.into and not (options.assignment and options.into.is_file()):
        parser.error("--into needs an assignment's name, and a file that exists")
    try:
        with open_class() as gradebook:
            return 0 if grade_class(gradebook, options) else 1
    except NotGraded as problem:
        print(problem)
        return 1


if __name__ == "__main__":
    started_in = Path.cwd()
    os.chdir(Path(__file__).resolve().parent)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    logging.basicConfig(level="INFO")
    logging.captureWarnings(True)
    sys.exit(main(sys.argv[1:], started_in))
