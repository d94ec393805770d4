"""A reveal.js deck for each lecture and each part of the book, as one file that works offline."""

import base64
import html
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from typing import cast

from bs4 import BeautifulSoup, Tag
from jinja2 import Template
from markupsafe import Markup
from nbformat import NotebookNode
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from tools.kit.memo import remembered
from tools.source.cells import (
    drop_screen_only,
    exercise_parts,
    headings,
    slide_passages,
    tags,
    title_cell,
)
from tools.source.contents import Book
from tools.source.diagrams import diagrams
from tools.source.links import read_for_course, relink
from tools.source.markdown import MARKDOWN, Edit, blocks, edit, find
from tools.source.questions import Question, marked, read_questions

TALL = 0.56  # height over width; a taller figure is larger with its words beside it
PICK = re.compile(r"<!-- from ([^:>]*):?\s*(.*?)\s*-->", re.DOTALL)  # a notebook, a slide's title
SECTION = re.compile(r"(.*?)(?:^Notes(?: \((\d+) min\))?:(.*)|\Z)", re.DOTALL | re.MULTILINE)
_inline = MARKDOWN.renderInline


@dataclass
class Slide:
    """``title``, ``body`` and ``notes`` are HTML. ``kind`` is a CSS class."""

    kind: str
    title: str
    body: str
    notes: list[str] = field(default_factory=list)
    minutes: int = 0  # that a lecture gives it


def lectures(book: Book) -> Iterator[tuple[Path, str]]:
    """The file and the text of each lecture that picks no slide from a dropped chapter."""
    dropped = {page.name for page in book.root.glob("book/*.ipynb") if page not in book.pages}
    for file in sorted(book.root.glob("book/_lectures/*.md")):
        text = file.read_text(encoding="utf-8-sig").strip()
        if dropped.isdisjoint(name for name, _ in PICK.findall(text)):
            yield file, text if text.startswith("# ") else f"# {file.stem}\n\n{text}"


def deck_names(book: Book) -> dict[str, str]:
    """The file name of each part's deck, for the parts that have chapters."""
    return {
        caption: (re.sub(r"\W+", "-", caption.lower()).strip("-") or f"part-{index}") + ".html"
        for index, (caption, pages) in enumerate(book.parts.items(), 1)
        if set(pages) & set(book.lessons)
    }


def deck_pages(book: Book, caption: str) -> list[Path]:
    """The front page opens the first deck."""
    front = [book.front] if caption == next(iter(deck_names(book))) else []
    return [page for page in front + book.parts[caption] if page in book.lessons]


def write_slides(book: Book, site: Path, folder: Path) -> None:
    """The figures and printed outputs come from the built ``site``."""
    template = Template(Path(__file__).with_name("slides.html.jinja").read_text(encoding="utf-8"))
    code_css = HtmlFormatter(style="xcode").get_style_defs("pre")
    template.globals.update(book=book, code_css=code_css, distribution=distribution)
    chapters = {}
    for page in book.lessons:
        make = partial(chapter_slides, read_for_course(book, page), built := site / book.html(page))
        chapters[page.name] = remembered(book, "slides", [page, built], make)
    folder.mkdir(parents=True)
    for caption, name in deck_names(book).items():
        own = [chapters[page.name] for page in deck_pages(book, caption)]
        template.stream(part=caption, chapters=own).dump(str(folder / name))
    for file, text in lectures(book):
        cover, *slides = lecture_slides(file, text, chapters)
        template.stream(cover=cover, chapters=[slides]).dump(str(folder / f"{file.stem}.html"))


def lecture_slides(file: Path, text: str, chapters: dict[str, list[Slide]]) -> Iterator[Slide]:
    """Each heading starts one. Its words replace a picked figure's caption, or precede the pick."""
    titles = [block for block in blocks(text) if block.token.tag in ("h1", "h2")]
    for title, end in zip(titles, [*(title.start for title in titles[1:]), None], strict=True):
        words, minutes, notes = SECTION.findall(text[title.end : end])[0]
        body = _html(PICK.sub("", words))
        slide = Slide("text", _inline(title.text), body, [_html(notes)], int(minutes or 0))
        for name, wanted in PICK.findall(words)[:1]:
            offered = [(Markup(s.title).striptags(), s) for s in chapters.get(name, [])]
            if not (found := [s for label, s in offered if label.startswith(wanted)]):
                raise SystemExit(
                    f"book/_lectures/{file.name} picks “{wanted}” from {name}, which has no such "
                    f"slide. Edit the comment under “{title.raw}”, or delete that section, or the "
                    "whole file if you do not give this lecture. You can pick from:\n  "
                    + "\n  ".join(dict(offered) or chapters)
                )
            slide.kind, picked = found[0].kind, found[0].body
            is_recaptioned = body and slide.kind.startswith("figure")
            slide.body = picked.partition("<p>")[0] + body if is_recaptioned else body + picked
            slide.notes += found[0].notes if slide.kind.startswith(("exercise", "question")) else []
        yield slide


def chapter_slides(chapter: NotebookNode, page: Path) -> list[Slide]:
    built = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    text = cast(NotebookNode, title_cell(chapter)).source
    heading = headings(text, "h1")[0]
    section, opening = heading.text, [b.raw for b in blocks(text) if b.start > heading.start]
    slides = [Slide("chapter", _inline(section), _html("".join(opening[:1])))]
    latest_exercise, questions = slides[0], read_questions(chapter)
    waiting: list[str] = []  # notes that directly precede an exercise, and so belong to it
    for index, cell in enumerate(chapter.cells):
        own, is_text = tags(cell), cell.cell_type == "markdown"
        following = chapter.cells[index + 1 : index + 2]
        if "claim" in own or ("no-slide" in own and "solution" not in own):
            pass
        elif "teaching-note" in own:
            is_early = any("exercise" in tags(cell) for cell in following)
            (waiting if is_early else slides[-1].notes).append(_html(cell.source))
        elif is_text and "exercise" in own:
            title, task = exercise_parts(cell)
            kind = "exercise" + " coded" * any("attempt" in tags(cell) for cell in following)
            latest_exercise, waiting = Slide(kind, _inline(title), _html(task), waiting), []
            slides.append(latest_exercise)
        elif is_text and "objectives" in own:
            slides.append(Slide("text", slides[0].title, _html(cell.source.split("**Time:")[0])))
        elif is_text:
            if "solution" in own:
                latest_exercise.notes.append(_html(cell.source))
            slides.extend(_text_slides(cell.source, section, questions))
        elif "solution" in own and "slide-code" not in own:
            latest_exercise.notes.append(f"<pre>{html.escape(cell.source)}</pre>")
        elif "slide-code" in own or "attempt" not in own:
            for shown in built.select(f".tag_cell-{index}"):
                slides.extend(_code_slides(cell, shown, page, section))
        section = [section, *(h.text for h in headings(cell.source * is_text, "h2"))][-1]
    return slides


def _text_slides(text: str, section: str, questions: dict[str, Question]) -> Iterator[Slide]:
    found = {}
    for diagram in diagrams(text):
        alt, picture = html.escape(diagram.image.label), diagram.data_address("svg+xml")
        body = f'<img alt="{alt}" src="{picture}">{_html(diagram.caption.raw[1:-1])}'
        found[diagram.image.start] = Slide("figure", _inline(diagram.title), body)
    for first, last in slide_passages(text):
        title = _inline(first.comment.removeprefix("slide: "))
        found[first.start] = Slide("text", title, _html(text[first.end : last.start]))
    for name, mark, _ in marked(text, "question"):
        title = [section, *(h.text for h in headings(text, "h2") if h.start < mark.start)][-1]
        found[mark.start] = _question_slide(questions[name], _inline(title))
    yield from (found[start] for start in sorted(found))


def _question_slide(question: Question, title: str) -> Slide:
    """A key press reveals the right reply. The reasons against the others go to the notes."""
    slide = Slide("question", title, _html(question.text))
    for reply in question.replies:
        if not reply.right:
            slide.notes.append(_html(f"✗ **{reply.label}.** {reply.reason}"))
        elif question.fold:
            value = reply.label.partition("±")[0].strip()  # the tolerance is for typed replies
            value = f"{sum(reply.bounds) / 2:g}" if reply.bounds and "–" in value else value
            answer = _html(f"**{question.fold}: {value}.** {reply.reason}")
            slide.body += f'<div class="fragment">{answer}</div>'
    return slide


def _code_slides(cell: NotebookNode, built: Tag, page: Path, section: str) -> Iterator[Slide]:
    words = cell.metadata.get("slide", {})
    title = _inline(words.get("title", section))
    caption = f'<div class="caption">{_html(words.get("caption", ""))}</div>'
    body = highlight(cell.source, PythonLexer(), HtmlFormatter()) * ("slide-code" in tags(cell))
    if "slide-output" in tags(cell):
        body += "".join(map(str, built.select(".output")))
    if body:
        yield Slide("code" if "slide-code" in tags(cell) else "output", title, body + caption)
    for image in built.select(".cell_output img[src*='_images/']"):
        file = page.parent / str(image["src"])
        kind, picture = mimetypes.guess_type(file)[0], base64.b64encode(file.read_bytes()).decode()
        width, height = (1, 0) if file.suffix == ".svg" else Image.open(file).size
        caption = cell.metadata.get("mystnb", {}).get("figure", {}).get("caption", "")
        alt = html.escape(str(image["alt"]))
        body = f'<img alt="{alt}" src="data:{kind};base64,{picture}">{_html(caption)}'
        yield Slide("figure" + " tall" * (height > TALL * width), title, body)


def _html(text: str) -> str:
    return MARKDOWN.render(
        edit(text, drop_screen_only, _unfold, partial(relink, target=lambda _: None))
    )


def _unfold(text: str) -> Iterator[Edit]:
    """What the book folds away, a slide reveals on the next key press."""
    for block in find(text, "html_block"):
        title, opens, rest = block.raw.removeprefix("<details><summary>").partition("</summary>")
        if opens and not rest:
            start = len(text) - len(text[block.end :].lstrip())
            yield block.start, start, f'<div class="fragment">\n\n**{title}.** '
        elif block.raw == "</details>":
            yield block.becomes("</div>")
