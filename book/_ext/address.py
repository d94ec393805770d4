"""Turn ``repository.url`` in _config.yml into every launch button and link, or into none."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from tools.contents import LAUNCH_BRANCH, Book

PLACEHOLDER = "<!-- launch links -->"
ICONS = {"Binder": "_static/images/logo_binder.svg", "Colab": "_static/images/logo_colab.png"}


def launch_links(book: Book, notebook: Path) -> dict[str, str]:
    """Where each service opens the student edition of a notebook."""
    repository = book.repository.removeprefix("https://github.com/")
    file = f"student/{notebook.name}"
    return {
        "Binder": f"https://mybinder.org/v2/gh/{repository}/{LAUNCH_BRANCH}?urlpath=lab/tree/{file}",
        "Colab": f"https://colab.research.google.com/github/{repository}/blob/{LAUNCH_BRANCH}/{file}",
    }


def add_repository(app: Sphinx, config: Config) -> None:
    url = app.config.book.repository
    config.html_theme_options.update(repository_url=url, use_repository_button=bool(url))


def add_buttons(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """The theme's own launch buttons would open the source, solutions and all."""
    book = app.config.book
    if book.repository and (notebook := book.root / f"{page}.ipynb") in book.notebooks:
        buttons = [
            {"type": "link", "text": name, "url": url, "icon": ICONS[name]}
            for name, url in launch_links(book, notebook).items()
        ]
        group = {"type": "group", "tooltip": "Run this chapter", "icon": "fas fa-rocket"}
        context["header_buttons"].insert(0, group | {"buttons": buttons})


def add_links(app: Sphinx, docname: str, source: list[str]) -> None:
    book = app.config.book
    if book.repository:
        links = launch_links(book, book.front)
        text = (
            f"Open this page in [Binder]({links['Binder']}) or [Colab]({links['Colab']}), "
            f"or [get the repository]({book.repository})."
        )
    else:
        text = "This copy has no public address, so it shows no launch buttons."
    source[0] = source[0].replace(PLACEHOLDER, text)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", add_repository)
    app.connect("source-read", add_links)
    app.connect("html-page-context", add_buttons, priority=600)
    return {"parallel_read_safe": True}
