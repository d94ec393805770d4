"""Let the reader solve the coding exercises in the page."""

import io
import json
import os
import sys
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx

import urbf_tutorial
from tools.running import pyodide
from tools.running.runs import sealed_checks
from tools.source.contents import DOWNLOADS
from tools.source.links import read_for_course
from tools.source.questions import read_questions
from tools.source.stubs import stubs
from tools.source.writing import write_whole

SCRIPTS = ["vendor/codemirror.min", "exercises/editor", "exercises/plot", "exercises/exercises"]
STUBS: dict[str, list[dict[str, Any]]] = {}  # by page; write_course fills it before any is written


def add_python(app: Sphinx, config: Any) -> None:
    """Before Sphinx compares the settings, so that it writes every page again if this changes."""
    folder, library = Path(app.outdir, "_static/exercises"), Path(urbf_tutorial.__file__).parent
    try:
        config.python_files = pyodide.install(folder)
    except OSError as error:
        message = f"The exercises will not run in the page, because {error}."
        return sys.exit(message) if os.getenv("URBF_REQUIRE_PYODIDE") else print(message)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for file in [library / "__init__.py", *sorted(library.glob("exercises/**/*.py"))]:
            archive.write(file, file.relative_to(library.parent))
    write_whole(folder / "library.zip", packed.getvalue())


def add_editors(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if cells := STUBS.get(page):
        book, name = app.config.book, f"{page}.ipynb"
        link = context["pathto"](f"{DOWNLOADS}/student/{quote(Path(name).name)}", resource=True)
        link = book.launch_links(book.root / name)["Colab"] if book.repository else link
        text = json.dumps({"cells": cells, "notebook": link, "sizes": app.config.python_files})
        app.add_js_file(None, body="const EXERCISES = {};".format(text.replace("<", "\\u003c")))
        for script in SCRIPTS[-1:] if all(cell["lacks"] for cell in cells) else SCRIPTS:
            app.add_js_file(f"{script}.js", loading_method="defer")
        app.add_css_file("exercises/exercises.css")


def write_course(app: Sphinx, env: object) -> None:
    """Tell every page which exercises and questions count towards the reader's progress."""
    book, pages = app.config.book, {}
    for path in book.notebooks:
        chapter, page = read_for_course(book, path), book.html(path).removesuffix(".html")
        cells = stubs(chapter, sealed_checks(book, path)) if app.config.python_files else []
        STUBS[page] = list(cells)
        exercises = [cell["name"] for cell in STUBS[page] if not cell["lacks"]]
        pages[page] = {"exercise": exercises, "question": list(read_questions(chapter))}
    course = json.dumps({"name": book.short_name, "front": app.config.root_doc, "pages": pages})
    write_whole(Path(app.outdir, "_static/progress/course.js"), f"const COURSE = {course};\n")
