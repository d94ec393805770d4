"""A build runs no chapter that it need not, and never shows a stale output."""

import hashlib
import re
import shutil

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from PIL import Image

from tools.clean import clean
from tools.source.contents import ROOT

DATA = b"measured"
A_CLAIM = [new_code_cell("assert 1", metadata={"tags": ["claim"]})]
USES_DATA = f"""from urbf_tutorial.data.downloads import Download, fetch
import os
try:
    file = Download("pmlb", "set", "{hashlib.sha256(DATA).hexdigest()}")
    print("data:", fetch(file, [os.environ["URBF_PMLB_URL"]]).read_text())
except OSError:
    print("data:", "simulated")"""


def chapter(code, text="A question?", **metadata):
    return [new_markdown_cell(f"# Title\n\n{text}"), new_code_cell(code, metadata=metadata)]


def ran(log):
    return sorted(re.findall(r"ran (\w+) in", log))


def test_only_an_edit_of_code_runs_a_chapter_and_only_its_own(small_book):
    small_book.write(one=chapter("print(6 * 7)"), two=chapter("print(7 * 111)"))
    assert ran(small_book.build()) == ["one", "two"]

    edited = chapter("print(6 * 7)", "Reworded.", tags=["hide-input"])
    small_book.write(one=edited, two=chapter("print(8 * 111)"))
    assert ran(small_book.build()) == ["two"]
    assert all(part in small_book.html("one") for part in ["Reworded.", "tag_hide-input", ">42\n"])
    assert ">888\n" in small_book.html("two")


@pytest.mark.slow
def test_a_change_to_the_library_or_the_data_reaches_the_page(small_book, mirror, monkeypatch):
    library = shutil.copytree(ROOT / "urbf_tutorial", small_book.root / ".copy/urbf_tutorial")
    monkeypatch.setenv("PYTHONPATH", str(library.parent))
    (library / "value.csv").write_text("first value")
    reads = "from importlib.util import find_spec\nfrom pathlib import Path\n"
    reads += "print(Path(find_spec('urbf_tutorial').origin).with_name('value.csv').read_text())"
    small_book.write(plain=chapter(reads), data=chapter(USES_DATA))
    small_book.build()
    assert "data: simulated" in small_book.html("data")

    mirror.cache.mkdir(exist_ok=True)
    (mirror.cache / "set").write_bytes(DATA)
    assert ran(small_book.build()) == ["data"]
    assert "data: measured" in small_book.html("data")

    (library / "value.csv").write_text("other value")
    assert ran(small_book.build()) == ["data", "plain"]
    assert "other value" in small_book.html("plain")

    monkeypatch.setenv("URBF_PMLB_DIR", str(small_book.root / ".empty"))
    assert ran(small_book.build()) == ["data"]
    assert "data: simulated" in small_book.html("data")
    assert ran(small_book.build()) == []
    monkeypatch.setenv("URBF_REQUIRE_PMLB", "1")
    assert ran(small_book.build()) == ["data"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (chapter("assert 1 > 2, 'a false claim'"), "a false claim"),
        (chapter("import warnings; warnings.warn('careful')") + A_CLAIM, "stderr"),
        (chapter("1", "[Nobody (1999)](bibliography.md)"), "nobody1999"),
    ],
)
def test_a_fault_fails_every_build_and_costs_no_other_chapter_its_run(small_book, cells, cause):
    small_book.write(good=chapter("1"), bad=cells)
    first, second = small_book.build(passes=False), small_book.build(passes=False)
    assert cause in first
    assert cause in second
    assert "good" in set(ran(first)) - set(ran(second))


@pytest.mark.slow
def test_a_build_mends_and_drops_its_own_pages_and_leaves_what_others_saved(small_book):
    site = small_book.root / "_build/html"
    during = site / "book/during.html"
    saves = f"import os; os.makedirs({str(during.parent)!r}, exist_ok=True)\n"
    saves += f"open({str(during)!r}, 'w').write('work')"
    small_book.write(one=chapter(saves), two=chapter("2"))
    small_book.build()
    (site / "_images").mkdir(exist_ok=True)
    Image.radial_gradient("L").convert("RGB").save(site / "_images/mine.png")
    shutil.copy(site / "book/two.html", site / "book/copy.html")
    (site / "notes.html").write_bytes(b"caf\xe9\r\n<script src='searchtools.js'></script>")
    names = ["_images/mine.png", "book/copy.html", "book/during.html", "notes.html"]
    saved = {name: (site / name).read_bytes() for name in names}

    small_book.write(one=chapter(saves))
    clean(small_book.root)
    small_book.build()
    assert not (site / "book/two.html").exists()
    (site / "book/one.html").write_text("<html>cut short by a kill")
    small_book.build()
    assert "A question?" in small_book.html("one")
    assert {name: (site / name).read_bytes() for name in names} == saved
