"""Show a chapter's diagrams as figures that fit the screen, and bring to life those that can."""

import html
import re
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

from tools.diagrams.markup import DIAGRAM, FOLDER

PHONE = "screen and (max-width: 620px)"  # as in diagrams.css


def figure(app: Sphinx, diagram: re.Match[str]) -> str:
    name, alt = diagram["name"], html.escape(diagram["alt"])
    drawings = []
    for file in [FOLDER / f"{name}.svg", FOLDER / f"{name}-narrow.svg"]:
        app.env.note_dependency(str(file))
        drawings.append(file.read_text(encoding="utf-8").replace("\n", ""))
    # With the sizes, the page does not jump as the picture loads.
    wide, narrow = (re.findall(r'width="\d+" height="\d+"', drawing)[0] for drawing in drawings)
    path = "../" * app.env.docname.count("/") + f"_static/diagrams/{name}"
    body = (
        f'<picture><source media="{PHONE}" srcset="{path}-narrow.svg" {narrow}>'
        f'<img class="dark-light" src="{path}.svg" alt="{alt}" {wide}></picture>'
    )
    if (FOLDER / f"{name}.js").exists():  # a script cannot reach into an <img>
        body += f'<div class="live-diagram screen-only" data-name="{name}" hidden>'
        body += "".join(drawings) + "</div>"
    caption = f"<figcaption>\n\n{diagram['caption']}\n\n</figcaption>"
    return f'<figure class="diagram">{body}{caption}</figure>'


def read(app: Sphinx, docname: str, source: list[str]) -> None:
    if Path(app.env.doc2path(docname)).suffix == ".ipynb" and "_static/diagrams/" in source[0]:
        notebook = nbformat.reads(source[0], as_version=4)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = DIAGRAM.sub(lambda diagram: figure(app, diagram), cell.source)
        source[0] = nbformat.writes(notebook)


def add_files(app: Sphinx, page: str, template: str, context: Any, tree: Any) -> None:
    raw = "".join(node.astext() for node in tree.findall(nodes.raw)) if tree else ""
    if '<figure class="diagram">' in raw:
        app.add_css_file("diagrams/diagrams.css")
    for name in re.findall(r'class="live-diagram [^>]*data-name="([\w-]+)"', raw):
        app.add_js_file(f"diagrams/{name}.js", loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", read, priority=200)  # after chapters.py has read the notebook
    app.connect("html-page-context", add_files)
    return {"parallel_read_safe": True}
