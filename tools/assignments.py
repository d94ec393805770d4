"""Lay the graded assignments out as a course that nbgrader takes as it stands."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import nbformat

SOURCES = sorted((Path(__file__).parents[1] / "book/_assignments").glob("*.ipynb"))
LOCKED = {"grade": False, "locked": True, "schema_version": 3, "solution": False, "task": False}
CONFIG = """\
# Run nbgrader from this folder. Students get only what is in release/.
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "urbf-tutorial"
c.Execute.timeout = 120  # seconds for one cell

# Put back any test, or the seed, that a student has deleted.
c.OverwriteCells.add_missing_cells = True

# Without these, a warning from a correct answer would count as a failed test.
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "(?s)."
"""


def write_assignments(folder: Path, setup: str) -> None:
    """Write the configuration, source/, release/ and the gradebook into ``folder``.

    ``setup`` is the code of a locked cell that follows each title.
    """
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
    for source in SOURCES:
        notebook = nbformat.read(source, as_version=4)
        metadata = {"nbgrader": {**LOCKED, "grade_id": "setup"}}
        notebook.cells.insert(1, nbformat.v4.new_code_cell(setup, id="setup", metadata=metadata))
        target = folder / "source" / source.stem / source.name
        target.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, target)
        nbgrader(folder, "generate_assignment", source.stem, "--force")


def nbgrader(folder: Path, *arguments: str) -> None:
    """Run an nbgrader command in a course's folder. Its log is shown only if it fails."""
    # nbgrader looks for alembic on the PATH, and our environment may not be activated.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    run = subprocess.run(
        [sys.executable, "-m", "nbgrader", *arguments],
        cwd=folder,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if run.returncode:
        raise RuntimeError(f"nbgrader {' '.join(arguments)} failed:\n{run.stderr}")
