"""The slides, the PDF and the course folder, made from the built book."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect
from pypdf import PdfReader

from tools.kit.folder import write_course
from tools.kit.pdf import pdf_file
from tools.kit.slides import Slide, deck_names, deck_pages, lecture_slides, lectures
from tools.source.cells import tags
from tools.source.contents import chapter_number, read_book

BOOK = read_book(Path(__file__).parents[2])
OVERFLOWING = """async () => {
  const found = [];
  for (const [index, section] of Reveal.getSlides().entries()) {
    Reveal.slide(index);
    const slide = section.querySelector(".slide"), image = slide.querySelector("img");
    await image?.decode();
    const spills = slide.scrollHeight > slide.clientHeight + 1 || slide.scrollWidth > slide.clientWidth + 1;
    // A plot is 8 inches wide. At 115 px an inch, its smallest text has 13 px.
    const drawn = image && Math.min(image.clientWidth, image.clientHeight * image.naturalWidth / image.naturalHeight);
    const small = image?.src.startsWith("data:image/png") ? drawn < 8 * 115 : image?.clientHeight < 380;
    if (spills || small) found.push(`${index}: ${slide.innerText.slice(0, 70)}`);
  }
  return found;
}"""  # noqa: E501


def cells_of(pages):
    chapters = [page for page in pages if page in BOOK.notebooks]
    return [cell for page in chapters for cell in nbformat.read(page, as_version=4).cells]


def figures(cells, without):
    return [cell for cell in cells if "mystnb" in cell.metadata and not tags(cell) & without]


def open_deck(file, browser):
    """Having seen that it works offline, and that every slide fits."""
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 720}), []
    address = file.as_uri()
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    page.on("pageerror", lambda error: trouble.append(error))
    page.goto(address)
    page.evaluate("MathJax.startup.promise.then(() => {})")
    page.keyboard.press("ArrowRight")
    assert page.locator("section.present h2").is_visible()
    assert page.evaluate(OVERFLOWING) == []
    assert page.locator(".math:not(:has(mjx-container)), [data-mjx-error]").count() == 0
    assert "$" not in page.locator(".slides").text_content()
    assert not trouble
    return page


@pytest.mark.parametrize(("part", "name"), deck_names(BOOK).items())
@pytest.mark.house
def test_a_deck_has_its_chapters_slides_and_nothing_meant_for_readers(part, name, site, browser):
    page = open_deck(site / "downloads/slides" / name, browser)
    assert not re.search(r"Time:|Answer: [\d./]+ ?[±–]", page.locator(".slides").text_content())
    assert page.locator(".notes pre:not([style*='pre-wrap'])").count() == 0
    assert page.locator(".notes mjx-container").count() > 0
    assert page.locator(".notes mjx-assistive-mml").count() == 0  # it would show beside its twin
    assert "" not in [text.strip() for text in page.locator(".caption").all_text_contents()]

    cells = cells_of(deck_pages(BOOK, part))
    unseen = [
        cell
        for cell in cells
        if tags(cell) & {"solution", "attempt"} and "slide-code" not in tags(cell)
    ]
    alts = [
        cell.metadata.mystnb.image.alt
        for cell in figures(cells, {"no-slide"})
        if cell not in unseen
    ]
    plots = page.locator("img[src^='data:image/png']")  # test_diagrams.py checks the others
    assert plots.evaluate_all("images => images.map(image => image.alt)") == alts
    assert page.locator(".exercise").count() == sum("exercise" in tags(cell) for cell in cells)
    shown = "".join(page.locator(".slides").text_content().split())
    for cell in cells:
        if cell.cell_type == "code" and tags(cell) & {"solution", "claim"} == {"solution"}:
            assert "".join(cell.source.split()) in shown
        elif "claim" in tags(cell):
            assert "".join(cell.source.split()) not in shown


@pytest.mark.house
def test_the_pdf_has_its_figures_maths_and_contents(printed_site):
    guide = (printed_site / "book/teaching.html").read_text("utf-8")
    assert 'href="../downloads/urbf-tutorial.pdf"' in guide
    pdf = PdfReader(pdf_file(BOOK, printed_site))
    pages = [" ".join(page.extract_text().split()) for page in pdf.pages]
    text = " ".join(pages)
    assert "U-RBF layer" in pages[0]  # not broken at its hyphen
    assert not re.findall(
        r".{20}\b(?:[Dd]rag\b|[Pp]ress Play|slider).{20}",
        text[: text.rindex("This page has lesson plans")],
    )
    assert not re.search(r"\\(frac|sum|sigma|begin)\b ?[{_]|\\\[", text)  # no untypeset TeX
    fonts = {kind for page in pdf.pages for kind in _kinds(page, "/Font")}
    assert "/Type3" in fonts  # how Chromium embeds MathJax's own fonts, once they have loaded
    images = sum(kind == "/Image" for page in pdf.pages for kind in _kinds(page, "/XObject"))
    assert images >= len(figures(cells_of(BOOK.pages), {"attempt"}))
    for chapter in filter(lambda page: chapter_number(page.name), BOOK.notebooks):
        title = cells_of([chapter])[0].source.split("\n")[0].removeprefix("# ")
        listed = re.search(rf"{re.escape(title)} ?(\d+)", pages[1].replace("ﬁ", "fi"))
        assert title in pages[int(listed[1]) - 1][:80].replace("ﬁ", "fi")
    for label in [
        "The bump stands where",
        "Two stripes cross",
        "(N,H)",
        "The longer the arrow",
        "erent inputs get",
        "once for all repetitions",
    ]:
        assert text.replace(" ", "").count(label.replace(" ", "")) == 1  # each diagram, once
    links = [note.get_object() for page in pdf.pages for note in page.get("/Annots", [])]
    assert all(link["/A"]["/URI"].startswith("http") for link in links if "/A" in link)


def _kinds(page, resource):
    return [item.get_object()["/Subtype"] for item in page["/Resources"].get(resource, {}).values()]


def test_the_site_offers_the_student_notebooks_and_no_assignment(site):
    names = zipfile.ZipFile(site / "downloads/student.zip").namelist()
    assert {f"student/{page.name}" for page in BOOK.notebooks} <= set(names)
    assert {file.stem for file in site.rglob("*.ipynb")} <= {page.stem for page in BOOK.pages}
    assert not any(b"BEGIN SOLUTION" in file.read_bytes() for file in site.rglob("*.ipynb"))


@pytest.mark.slow
def test_the_course_folder_has_every_part_and_the_launch_tree_no_solutions(site, tmp_path):
    write_course(BOOK, site, tmp_path / "course")
    parts = {path.name for path in (tmp_path / "course").iterdir() if path.is_dir()}
    assert parts == {"student", "instructor", "slides", "assignments", "launch"}
    launch = tmp_path / "course/launch"
    assert (launch / ".binder/environment.yml").exists()
    assert {path.parent.name for path in launch.rglob("*.ipynb")} <= {"student", "reference"}
    assert not any(b'"# Solution' in path.read_bytes() for path in launch.rglob("*.ipynb"))

    (answer := tmp_path / "course/assignments/submitted/ann/answer.ipynb").parent.mkdir(
        parents=True
    )
    answer.write_text("work")
    gradebook = (tmp_path / "course/assignments/gradebook.db").read_bytes()
    write_course(BOOK, site, tmp_path / "course")
    assert answer.read_text() == "work"
    assert (tmp_path / "course/assignments/gradebook.db").read_bytes() == gradebook


def test_the_workflow_that_publishes_has_no_schedule():
    for path in (BOOK.root / ".github/workflows").glob("*.yml"):
        text = path.read_text(encoding="utf-8")
        assert not ("cron:" in text and "deploy-pages" in text)


@pytest.mark.parametrize("name", [f"{file.stem}.html" for file, _ in lectures(BOOK)])
@pytest.mark.house
def test_a_lecture_fits_has_notes_and_keeps_the_pace(name, site, browser):
    page = open_deck(site / "downloads/slides" / name, browser)
    clocks = page.locator(".slides > section > .notes > .clock").all_text_contents()
    assert len(clocks) == page.locator(".slides > section").count() <= 36
    spans = [tuple(map(int, re.findall(r"\d+", clock))) for clock in clocks]
    assert [start for start, _ in spans] + [90] == [0] + [end for _, end in spans]
    assert all(len(note.split()) > 10 for note in page.locator(".clock + p").all_text_contents())
    shown = " ".join(page.locator(".slide").all_text_contents())
    assert len(re.findall("Vote:|In pairs:", shown)) >= 4
    assert not re.search(r"[Cc]hapter|Exercise \d", shown)  # it needs no book at hand
    guide = BeautifulSoup((site / "book/teaching.html").read_bytes(), "html.parser")
    offers = [link["href"] for link in guide.select("article a[download]")]
    assert f"../downloads/slides/{name}" in offers[:2]


def lecture(text):
    figure = Slide("figure", "Bumps &amp; waves", "<img><p>Its caption.</p>")
    return list(lecture_slides(Path("mine.md"), text, {"01-a.ipynb": [figure]}))


@pytest.mark.parametrize(("words", "caption"), [("", "Its caption."), ("Mine.", "Mine.")])
def test_a_lecture_picks_a_figure_by_the_start_of_its_title(words, caption):
    pick = "<!-- from 01-a.ipynb: Bumps & w -->"
    _, slide = lecture(f"# One\n\n## Look\n\n{pick}\n\n{words}\n\nNotes (3 min): Ask.")
    assert (slide.title, slide.body.strip()) == ("Look", f"<img><p>{caption}</p>")
    assert (slide.minutes, slide.notes) == (3, ["<p>Ask.</p>\n"])


@pytest.mark.parametrize(
    ("pick", "offered"), [("01-a.ipynb: Ramps", "Bumps & waves"), ("1-a: Bumps", "01-a.ipynb")]
)
def test_a_lost_pick_says_what_to_edit_and_what_there_is(pick, offered):
    with pytest.raises(SystemExit, match=rf"(?s)mine\.md.*## Look.*delete.*\n  {offered}$"):
        lecture(f"# One\n\n## Look\n\n<!-- from {pick} -->")


@pytest.mark.house
def test_a_lecture_goes_with_a_chapter_that_it_needs():
    kept = [page for page in BOOK.pages[1:] if not page.name.startswith("13-")]
    assert [file.stem for file, _ in lectures(replace(BOOK, parts={"All": kept}))] == ["lecture-1"]


@pytest.mark.slow
def test_a_link_finds_an_exercise_by_its_number(small_book):
    task = new_markdown_cell("**Aufgabe 3.2: Summe.** Addiere.", metadata={"tags": ["exercise"]})
    links = "[*Here*](two.ipynb#exercise-3-2), [gone](09-dropped.ipynb#exercise-9-1)."
    small_book.write(one=[new_markdown_cell(links)], two=[task])
    small_book.build()
    assert '<a href="two.html#exercise-3-2"><em>Here</em></a>, gone.' in small_book.html("one")
    assert BeautifulSoup(small_book.html("two"), "html.parser").select("#exercise-3-2 + .exercise")


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.house
def test_each_link_of_the_lab_lands_on_its_editor_or_question(width, site, browser):
    lab = BeautifulSoup((site / "book/lab.html").read_bytes(), "html.parser")
    links = [link["href"] for link in lab.select("article a[href*='.html#']")]
    assert len(links) > 10
    for link in links:
        with browser.new_page(viewport={"width": width, "height": 800}) as page:
            page.goto(f"{(site / 'book').as_uri()}/{link}")
            page.evaluate("window.MathJax?.startup?.promise.then(() => {})")
            if link.startswith("playground"):
                assert page.locator(f"#the-playground #{link.split('#')[1]}").count() == 1
                expect(page.locator("#the-playground")).to_be_in_viewport()
            else:
                title = page.locator(":target + .exercise > .admonition-title")
                expect(title).to_contain_text(link.split("#exercise-")[1].replace("-", "."))
                expect(title).to_be_in_viewport(ratio=1)
                editor = page.locator(":target + .exercise + .has-editor + * .cm-editor")
                expect(editor).to_be_in_viewport()


@pytest.mark.house
def test_the_plans_give_each_exercise_its_minutes():
    guide, lab = ((BOOK.root / f"book/{n}.md").read_text("utf-8") for n in ["teaching", "lab"])
    text = "\n".join(cell.source for cell in cells_of(BOOK.pages))
    minutes = dict(re.findall(r"\*\*Exercise (\d+\.\d+) \(\w+, (\d+) min", text))
    planned = re.findall(r"(\d+\.\d+) \((\d+)\)", guide)
    assert planned
    assert set(planned) <= set(minutes.items())
    slots = re.findall(r"(?m)^\| (\d+)–(\d+) \| \[(?:Exercise ([\d.]+))?", lab)
    assert [slot[0] for slot in slots] + ["87"] == ["0"] + [slot[1] for slot in slots]
    assert all(int(end) - int(start) >= int(minutes.get(n, 0)) for start, end, n in slots)
