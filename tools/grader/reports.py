"""The class's marks as a table. `nbgrader export` writes it too."""

import csv
import io
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.plugins import ExportPlugin
from openpyxl import Workbook
from records import Record, adopt
from submissions import write_whole

COLUMNS = ["assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"]
COLUMNS += ["raw_score", "late_submission_penalty", "score", "max_score", "status"]


def as_text(value: Any) -> Any:
    """A spreadsheet would compute =1+1. A number, or a dash for no mark, is no formula."""
    is_formula = isinstance(value, str) and re.match(r"\s*(?:[=@]|[-+](?![\d.,\s%]*$))", value)
    return f"'{value}" if is_formula else value


def write_csv(path: Path, rows: list[list[Any]], encoding: str, delimiter: str = ",") -> None:
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(map(as_text, r) for r in rows)
    write_whole(path, text.getvalue().encode(encoding))


def standing(record: Record) -> tuple[bool, str]:
    """Whether the gradebook's total may be shown, and in words how far the marking has come."""
    given = record.marks().values()
    if not given and not record.folder("submitted").exists():
        return False, "no submission found"
    if not record.holds():
        return False, "not graded"
    waiting = [m for m in given if m.auto_score is None and m.manual_score is None]
    waiting += [m for m in given if (m.manual_score or 0) > m.max_score]
    if not waiting:
        return True, "final"
    tests = any(mark.cell.cell_type == "code" for mark in waiting)
    status = f"{sum(mark.max_score for mark in waiting):g} points still to mark"
    return not tests and any(mark.score for mark in given), status


def students(gradebook: Gradebook) -> list[str]:
    folders = {path.name for path in Path("submitted").glob("[!._]*") if path.is_dir()}
    return sorted(folders | {student.id for student in gradebook.students})


def row(record: Record) -> dict[str, Any]:
    """nbgrader's columns and a status. Where nbgrader would give 0 for no mark, we give none."""
    gradebook, name, student = record.gradebook, record.assignment, record.student
    assignment, (shown, status) = gradebook.find_assignment(name), standing(record)
    known: dict[str, Any] = {}
    with suppress(MissingEntry):
        known = gradebook.find_student(student).to_dict()
    known |= {"assignment": name, "duedate": assignment.duedate, "student_id": student}
    known |= {"score": None, "max_score": assignment.max_score, "status": status}
    if shown:
        submission = gradebook.find_submission(name, student)
        score, penalty = submission.score, submission.late_submission_penalty
        known |= {"timestamp": submission.timestamp, "raw_score": score}
        known |= {"late_submission_penalty": penalty, "score": max(0.0, score - penalty)}
    return known


class Export(ExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        adopt(gradebook)
        rows = [COLUMNS] + [
            [*map(row(Record(gradebook, str(name), str(student))).get, COLUMNS)]
            for name in self.assignment or [known.name for known in gradebook.assignments]
            for student in self.student or students(gradebook)
        ]
        write_csv(Path(self.to or "grades.csv"), rows, "utf-8-sig")  # or Excel garbles accents
        if not self.to:  # from a CSV file, a spreadsheet would show 007 as 7
            workbook = Workbook()
            for values in rows:
                workbook.active.append([*map(as_text, values)])
            workbook.save(content := io.BytesIO())
            write_whole(Path("grades-to-view.xlsx"), content.getvalue())
