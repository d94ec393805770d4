"""nbval on the editions, away from the checkout, and with the oldest versions that we admit."""

import json
import os
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output
from packaging.requirements import Requirement

from tests.book.conftest import ADDED, IS_OURS
from tools.kit.editions import make_edition, setup_code
from tools.kit.folder import write_launch_tree
from tools.running.kernel import copy_files
from tools.running.runs import fill_outputs, run_file
from tools.source.cells import COMPARED, tags
from tools.source.contents import read_book
from urbf_tutorial import __version__

ROOT = Path(__file__).parents[2]
BOOK = read_book(ROOT)
every_notebook = pytest.mark.parametrize("chapter", BOOK.notebooks, ids=lambda path: path.stem)
SAMPLE = {"welcome", "03-urbf-layer"}
NOT_ATTEMPTED = "Not attempted yet. Replace the line that raises NotImplementedError when ready.\n"


def run(*command, cwd, **environment):
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def nbval(notebook, folder, python=sys.executable):
    nbformat.write(notebook, folder / "chapter.ipynb")
    run(python, "-m", "pytest", "-xq", "--nbval-lax", "--nbval-current-env", cwd=folder)


def editions():
    """A course of one's own runs all its student notebooks. Of ours, most wait for test-all."""
    for chapter in BOOK.notebooks:
        waits = IS_OURS and chapter.stem not in SAMPLE | ADDED
        for edition, is_slow in [("student", waits), ("instructor", True)]:
            marks = [pytest.mark.slow] * is_slow
            yield pytest.param(chapter, edition, marks=marks, id=f"{edition}-{chapter.stem}")


def undefined_names(notebook):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821"]
    command += ["--output-format=json", "--stdin-filename=chapter.ipynb"]
    found = subprocess.run(command, input=nbformat.writes(notebook).encode(), capture_output=True)
    return [fault["message"] for fault in json.loads(found.stdout)]


@every_notebook
def test_a_student_needs_no_name_from_a_cell_that_was_left_out(chapter):
    notebook = make_edition(BOOK, chapter, "student")
    notebook.cells.append(new_code_cell("print(from_a_solution)"))
    assert undefined_names(notebook) == ["Undefined name `from_a_solution`"]


@pytest.mark.parametrize(("chapter", "edition"), list(editions()))
def test_an_edition_runs_and_prints_what_the_book_does(chapter, edition, tmp_path):
    sources = {cell.id: cell for cell in nbformat.read(chapter, as_version=4).cells}
    notebook = make_edition(BOOK, chapter, edition)
    for cell in notebook.cells:
        source = sources.get(cell.id, cell)
        expected = source.get("outputs")
        if "attempt" in tags(source) and "NotImplementedError\n\n\ncheck(" in source.source:
            expected = [new_output("stream", text=NOT_ATTEMPTED)]
        if expected:
            cell.update(outputs=expected, execution_count=1, metadata={"tags": [COMPARED]})
    copy_files(BOOK, tmp_path)
    nbval(notebook, tmp_path)


@every_notebook
def test_the_built_book_prints_what_is_stored(chapter, site):
    """The student edition has no solutions, so nbval cannot compare what those print."""
    stored, built = (nbformat.read(chapter, as_version=4) for _ in range(2))
    fill_outputs(built, run_file(BOOK, chapter))
    for expected, cell in zip(stored.cells, built.cells, strict=True):
        if COMPARED in tags(cell):
            assert [out.get("text") for out in cell.outputs] == [o.text for o in expected.outputs]


@pytest.fixture(scope="module")
def oldest_python(tmp_path_factory):
    """An environment with each dependency at its lower bound, kept for the next run.

    The library arrives as it does on Colab: the setup cell installs it from the launch branch.
    """
    folder, scratch = ROOT / "_build/oldest", tmp_path_factory.mktemp("colab")
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = [
        f"{requirement.name}=={bound.version}"
        for requirement in map(Requirement, project["dependencies"])
        for bound in requirement.specifier
        if bound.operator == ">="
    ]
    assert len(pins) == len(project["dependencies"])
    run(sys.executable, "-m", "venv", folder, cwd=scratch)
    run(python, "-m", "pip", "install", *pins, "nbval", "ipykernel", cwd=scratch)
    run(python, "-m", "pip", "uninstall", "--yes", "urbf-tutorial", cwd=scratch)
    before = run(python, "-m", "pip", "freeze", cwd=scratch).splitlines()

    published, launch = replace(BOOK, repository="https://github.com/OWNER/NAME"), scratch / "tree"
    write_launch_tree(published, launch)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in [["init", "-b", f"launch-{__version__}"], ["add", "."], ["commit", "-m", "Launch"]]:
        run(*git, *step, cwd=launch)
    run(
        *[python, "-c", f"import sys; sys.modules['google.colab'] = sys\n{setup_code(published)}"],
        cwd=scratch,
        GIT_CONFIG_COUNT="1",  # Git fetches the local tree in place of the address
        GIT_CONFIG_KEY_0=f"url.{launch.as_uri()}.insteadOf",
        GIT_CONFIG_VALUE_0=published.repository,
    )
    after = run(python, "-m", "pip", "freeze", cwd=scratch).splitlines()
    (changed,) = set(before) ^ set(after)
    assert changed.startswith("urbf-tutorial @ git+https://github.com/OWNER/NAME@")
    return python


@pytest.mark.slow
@every_notebook
@pytest.mark.house
def test_a_chapter_and_its_claims_pass_with_the_oldest_versions(chapter, oldest_python, tmp_path):
    nbval(nbformat.read(chapter, as_version=4), tmp_path, oldest_python)
