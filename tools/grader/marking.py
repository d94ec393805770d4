"""Mend, run and mark one submission, and write its feedback."""

import logging
import os
import shutil
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.api import Grade, Gradebook
from nbgrader.converters import GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties, NbGraderPreprocessor, SaveAutoGrades
from nbgrader.utils import is_solution
from records import Record, adopt, digests, results
from running import run
from submissions import (
    copy_other_files,
    find_notebook,
    name_of,
    read_cells,
    released,
    repair,
    words,
    write_whole,
)
from traitlets.config import Config
from versions import add_hidden_tests, current, version_of

# A right answer can raise these, on a machine that is not the student's.
DOUBTFUL = {"ModuleNotFoundError", "ImportError", "FileNotFoundError", "PermissionError"}
DOUBTFUL |= {"CellTimeoutError"}


def errors(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if output.output_type == "error"]


def hold_doubtful(notebook: NotebookNode, given: dict[str, Grade]) -> list[str]:
    """Take the 0 off each failed test that our machine may be to blame for."""
    cause, held = "", []
    for cell in notebook.cells:
        mark = given.get(name_of(cell))
        # If a cell such as the seed fails before any answer has run, no answer had a chance.
        prepares = mark is not None and not mark.max_score
        for error in errors(cell):
            if not cause and (error.ename in DOUBTFUL or prepares):
                cause = f"{name_of(cell)} raised {error.ename} {error.evalue}".strip()
        if cause and mark is not None and mark.max_score and errors(cell):
            mark.auto_score = None
            held.append(mark.name)
    remedy = "Mend the cause and run this with --again, or mark these tests in Formgrader."
    return [f"no automatic mark for {', '.join(held)}, because {cause}. {remedy}"] if held else []


def hold_unanswered(cells: list[NotebookNode], version: Path, given: dict[str, Grade]) -> list[str]:
    """A written answer gets no automatic 0 if it may be elsewhere, or the file was never saved."""
    handed_out = {"", "# Not found.", *map(words, nbformat.read(version, as_version=4).cells)}
    written = [cell for cell in cells if words(cell) not in handed_out]
    scored = [mark for mark in given.values() if mark.max_score]
    held = [mark for mark in scored if mark.cell.cell_type != "code" and mark.auto_score == 0]
    if written and all("nbgrader" in cell.metadata for cell in written):
        return []
    for mark in held if written else held or scored[-1:]:
        mark.auto_score = None
    blank = "it has no answers. Ask if it was saved; if so, give 0 in Formgrader."
    return [] if written else [blank]


def grade(record: Record, config: Config, as_current: bool) -> None:
    """Marks given by hand change only at the end, together with the record of what they are for."""
    submitted, release = record.folder("submitted"), released(record.assignment)
    record.save(graded="", notes=[], as_current=as_current or record.facts.get("as_current"))
    path, latest = find_notebook(submitted), current(record.assignment)
    version = latest if record.facts["as_current"] else version_of(path, latest)
    fingerprint = record.fingerprint(version)  # now, in case a new file comes while this one runs
    mended, repairs = repair(path, nbformat.read(version, as_version=4))
    notes = [f"repaired: {note}" for note in repairs]
    notes += [f"read {path}"] if path != submitted / release.name else []
    notes += [f"graded against an earlier version, {version}"] if version != latest else []

    notebook, sources = add_hidden_tests(nbformat.from_dict(mended)), [submitted, release.parent]
    notes += run(notebook, sources, config)
    copy_other_files(sources, graded := record.folder("autograded"))
    write_whole(graded / release.name, nbformat.writes(notebook).encode())

    if record.marks() and "work" not in record.facts:
        notes.append("kept your marks, but cannot tell whether these answers have changed since")
    when = CourseDirectory(config=config).get_existing_timestamp(str(submitted))
    record.gradebook.update_or_create_student(record.student)
    record.gradebook.update_or_create_submission(record.assignment, record.student, timestamp=when)
    names = {"assignment": record.assignment, "student": record.student, "notebook": release.stem}
    resources = {"nbgrader": names | {"db_url": "sqlite:///gradebook.db"}}
    for step in [SaveAutoGrades, AssignLatePenalties]:
        step(config=config).preprocess(notebook, resources)

    given, work = record.marks(), digests(mended.cells)
    notes += hold_doubtful(notebook, given) + hold_unanswered(mended.cells, version, given)
    notes += record.withdraw(work, given)
    for mark in given.values():  # nbgrader asks for every mark given by hand to be given again
        mark.needs_manual_grade = mark.manual_score is None and mark.auto_score is None
    facts = {"version": version.name, "work": work, "results": results(given), "notes": notes}
    record.save(graded=fingerprint, **facts)


def write_feedback(record: Record, config: Config) -> None:
    source = record.folder("autograded") / released(record.assignment).name
    course = CourseDirectory(config=config, feedback_directory="feedback/.partial")

    class OneNotebook(GenerateFeedback):
        def init_notebooks(self) -> None:  # nbgrader would take a student's name for a pattern
            path = os.path.join(course.root, source)
            self.assignments = {os.path.dirname(path): [path]}

    OneNotebook(coursedir=course, config=config, force=True, log=logging.getLogger()).start()
    copy_other_files([record.folder(course.feedback_directory)], record.folder("feedback"))
    shutil.rmtree(course.feedback_directory)


class HideTests(NbGraderPreprocessor):
    """Show the given cells as they were handed out, and no output, since tracebacks quote tests."""

    def preprocess(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        whose = [resources["nbgrader"][key] for key in ["assignment", "student"]]
        with Gradebook(resources["nbgrader"]["db_url"]) as gradebook:
            adopt(gradebook, gradebook.find_submission(*whose))
            version = Record(gradebook, *whose).version
        public = {cell.grade_id: cell.source for cell in read_cells(version) if cell.grade_id}
        for cell in notebook.cells:
            if cell.metadata.get("nbgrader") and not is_solution(cell):
                cell.source = public.get(name_of(cell), "")
            if cell.cell_type == "code":
                cell.outputs = [
                    new_output("stream", text=f"In marking, this cell raised {error.ename}.")
                    for error in errors(cell)[:1]
                ]
        return notebook, resources
