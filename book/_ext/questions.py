"""Mark up a chapter's questions for questions.js, and load it on the pages that have some."""

import re
import sys
from typing import Any

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx

from tools.markup import read_chapter
from tools.questions import ANSWER, QUESTION, Reply, read_questions


def dress_questions(chapter: NotebookNode) -> None:
    """The lists stay on the page, so that it reads the same in print and with no script."""
    questions = read_questions(chapter)

    def box(kind: str, name: str, text: str) -> str:
        return f'<div class="{kind}" data-question="{name}">\n\n{text}\n\n</div>'

    def question(found: re.Match[str]) -> str:
        return box("question", found["name"], questions[found["name"]].text)

    def answer(found: re.Match[str]) -> str:
        replies = questions[found["name"]].replies
        return box("replies", found["name"], "\n".join(map(_item, replies)))

    for cell in chapter.cells:
        if cell.cell_type == "markdown":
            cell.source = ANSWER.sub(answer, QUESTION.sub(question, cell.source))


def _item(reply: Reply) -> str:
    data = f'data-label="{reply.label}"' + " data-right" * reply.right
    if bounds := reply.bounds:
        data += f' data-low="{bounds[0]}" data-high="{bounds[1]}"'
    mark = "✓" if reply.right else "✗"
    return f'- {mark} **{reply.label}.** <span class="reason" {data}>{reply.reason}</span>'


def check(app: Sphinx) -> None:
    for chapter in app.config.book.notebooks:
        try:
            read_questions(read_chapter(chapter))
        except ValueError as error:
            sys.exit(f"{chapter.name}: {error}")


def add_script(app: Sphinx, page: str, template: str, context: Any, tree: Any) -> None:
    if tree and any('class="question"' in node.astext() for node in tree.findall(nodes.raw)):
        app.add_css_file("questions.css")
        app.add_js_file("questions.js", loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", check, priority=100)  # before any chapter is run
    app.connect("html-page-context", add_script)
    return {"parallel_read_safe": True}
