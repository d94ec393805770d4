"""What the book holds and where it is published, read from _toc.yml and _config.yml."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

LAUNCH_BRANCH = "launch"  # holds the student notebooks, for Binder and Colab
DOWNLOADS = "downloads"  # a folder of the built site
PDF_LINK = "<!-- the PDF's link -->"  # its place in the built list of downloads
ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Book:
    """A checkout of the book.

    Attributes:
        front: The first page.
        parts: The other pages, under the caption of their part.
        repository: ``https://github.com/OWNER/NAME``, or empty if the book has no public address.
        site: Where the built pages are served, or empty.
    """

    root: Path
    title: str
    front: Path
    parts: dict[str, list[Path]]
    repository: str
    site: str

    @property
    def pages(self) -> list[Path]:
        return [self.front, *(page for pages in self.parts.values() for page in pages)]

    @property
    def notebooks(self) -> list[Path]:
        return [page for page in self.pages if page.suffix == ".ipynb"]

    def html(self, page: Path) -> str:
        """The path of a page within the built site."""
        return page.relative_to(self.root).with_suffix(".html").as_posix()


def read_book(root: Path) -> Book:
    config = yaml.safe_load((root / "_config.yml").read_text(encoding="utf-8"))
    toc = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    repository = github_address(os.getenv("URBF_REPOSITORY_URL") or config["repository"]["url"])
    site = os.getenv("URBF_SITE_URL") or config["html"].get("baseurl") or ""
    if repository and not site:
        owner, name = repository.split("/")[-2:]
        host = f"{owner.lower()}.github.io"
        site = f"https://{host}" if name.lower() == host else f"https://{host}/{name}"
    parts = {
        part["caption"]: [_source(root, chapter["file"]) for chapter in part["chapters"]]
        for part in toc["parts"]
    }
    front = _source(root, toc["root"])
    return Book(root, config["title"], front, parts, repository, site.rstrip("/"))


def github_address(setting: str | None) -> str:
    url = (setting or "").strip().rstrip("/").removesuffix(".git")
    if url and not re.fullmatch(r"https://github\.com/[\w.-]+/[\w.-]+", url):
        raise ValueError(
            f"expected repository.url to be empty or https://github.com/OWNER/NAME, got {url!r}"
        )
    return url


def _source(root: Path, entry: str) -> Path:
    for suffix in [".ipynb", ".md"]:
        if (page := (root / entry).with_suffix(suffix)).exists():
            return page
    raise FileNotFoundError(f"_toc.yml lists {entry}, but there is no such .ipynb or .md file")
