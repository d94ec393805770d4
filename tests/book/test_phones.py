"""The built site on a touch screen of 375 px."""

import io
import re
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from tools.running.narrow import SMALLEST_FONT, WIDTH
from tools.source.contents import ROOT

pytestmark = pytest.mark.house
CHAPTERS = sorted(ROOT.glob("book/[0-9]*.ipynb"))
SHOWN = "async image => (await image.decode(), [image.currentSrc, image.src, image.width])"


@pytest.fixture
def visit(browser, quick_page, site):
    def visit(page, typeset=False, **options):
        options = {"viewport": {"width": 375, "height": 667}, "has_touch": True} | options
        new_page = browser.new_page if typeset else quick_page
        tabs.append(tab := new_page(reduced_motion="reduce", **options))
        tab.goto((site.resolve() / f"book/{page}.html").as_uri())
        tab.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return tab

    tabs = []
    yield visit
    for tab in tabs:
        tab.close()


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_every_figure_is_legible_and_can_be_enlarged(visit, chapter):
    tab = visit(chapter.stem)
    expect(tab.locator("article figure img:not([aria-haspopup])")).to_have_count(0)
    tab.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    for image in tab.locator(".cell_output img:visible").all():
        shown, wide, pixels = image.evaluate(SHOWN)
        assert shown != wide
        assert SMALLEST_FONT / 72 * pixels / WIDTH >= 10
        with Image.open(url2pathname(urlsplit(shown).path)) as picture:
            grey = np.array(picture.convert("L"))
        assert min(grey[[0, -1]].min(), grey[:, [0, -1]].min()) > 240, "something is cut off"


@pytest.mark.parametrize(("page", "offered"), [("07-easier-to-train", True), ("welcome", False)])
def test_only_a_picture_that_can_be_tapped_offers_it(visit, page, offered):
    caption = visit(page).locator("picture.restacked + figcaption").first
    note = "c => getComputedStyle(c, '::after').content.includes('Tap')"
    caption.page.wait_for_function(f"c => ({note})(c) == {offered:d}", arg=caption.element_handle())


def test_a_wide_screen_keeps_the_wide_figure(visit):
    tab = visit("08-verdict", viewport={"width": 1280, "height": 800})
    shown, wide, _ = tab.locator(".cell_output picture img").first.evaluate(SHOWN)
    assert shown == wide


def test_no_caption_places_a_panel_to_one_side():
    side = re.compile(r"\b(left|right)(-hand)? (panel|plot|map|column)|\b(Left|Right):")
    assert [found[0] for c in CHAPTERS for found in side.finditer(c.read_text("utf-8"))] == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_tap_enlarges_a_figure_a_swipe_moves_it_and_a_tap_closes_it(visit, theme):
    tab = visit("07-easier-to-train", color_scheme=theme)
    image = tab.locator(".cell figure img").first
    dialog = tab.locator("dialog.enlarged")
    image.tap()
    shown, _, pixels = dialog.locator("img").evaluate(SHOWN)
    assert shown == image.evaluate("image => image.src")
    assert 7 / 72 * pixels / 8 >= 10  # the book's smallest font, in a figure of 8 inches
    assert Axe().run(tab, context="dialog.enlarged").response["violations"] == []

    start = dialog.locator("img").bounding_box()["x"]
    finger = tab.context.new_cdp_session(tab)
    for kind, x in [("touchStart", 300), *(("touchMove", x) for x in [250, 200, 150])]:
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": 350}]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
    moved = "x => document.querySelector('.enlarged img').getBoundingClientRect().x < x - 50"
    tab.wait_for_function(moved, arg=start)
    tab.touchscreen.tap(180, 350)
    expect(dialog).to_be_hidden()


def test_the_keyboard_and_the_mouse_do_the_same(visit):
    tab = visit("07-easier-to-train", has_touch=False)
    address, image = tab.url, tab.locator("article figure img").first
    dialog = tab.locator("dialog.enlarged")
    image.press("Enter")
    dialog.locator("img").evaluate(SHOWN)
    tab.keyboard.press("ArrowRight")
    tab.wait_for_function("document.querySelector('.enlarged div').scrollLeft > 0")
    tab.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    expect(image).to_be_focused()
    assert tab.url == address

    image.press("Space")
    dialog.locator("img").evaluate(SHOWN)
    tab.mouse.move(300, 350)
    tab.mouse.down()
    tab.mouse.move(100, 350, steps=4)
    tab.mouse.up()
    assert dialog.locator("img").bounding_box()["x"] < -150
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_be_hidden()


@pytest.mark.parametrize("page", ["welcome", "08-verdict"])
def test_every_verdict_is_on_the_screen_with_its_claim(visit, page):
    table = visit(page).locator("article table", has_text="holds in part").first
    cells = table.locator("tbody tr > :first-child, td:has-text('hold')").all()
    assert len(cells) >= 9
    for box in (cell.bounding_box() for cell in cells):
        assert 0 <= box["x"] < box["x"] + box["width"] <= 375 - 15


def right_edge(box):
    pixels = np.array(Image.open(io.BytesIO(box.screenshot())).convert("RGB"), dtype=float)
    return np.median(pixels[:, -4:-2], axis=(0, 1))


@pytest.mark.parametrize("theme", ["light", pytest.param("dark", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("page", "kind"),
    [
        ("08-verdict", ".text_html"),
        ("03-urbf-layer", "div.math"),
        ("03-urbf-layer", ".cell_input pre"),
        ("contributing", ".pst-scrollable-table-container"),
    ],
)
@pytest.mark.slow
def test_an_edge_is_shaded_while_there_is_more_behind_it(visit, theme, page, kind):
    tab = visit(page, typeset=kind == "div.math", color_scheme=theme)
    box = tab.locator(f"{kind}.more-right:visible").first.element_handle()
    shaded = right_edge(box)
    box.evaluate("box => box.scrollTo({left: box.scrollWidth, behavior: 'instant'})")
    tab.wait_for_function("box => box.matches('.more-left:not(.more-right)')", arg=box)
    assert np.abs(shaded - right_edge(box)).max() > 40

    tab.set_viewport_size({"width": 1400, "height": 900})
    tab.wait_for_function("box => !box.matches('.more-left, .more-right')", arg=box)


def test_back_returns_to_the_open_fold_and_the_place(visit):
    tab = visit("03-urbf-layer")
    fold = tab.locator("details.depth").first
    fold.locator("summary").first.tap()
    tab.evaluate("scrollBy({top: 900, behavior: 'instant'})")
    top = tab.evaluate("scrollY")
    tab.goto(tab.url.replace("03-urbf-layer", "glossary"))
    tab.go_back()
    expect(fold).to_have_attribute("open", "")
    tab.wait_for_function("top => Math.abs(scrollY - top) < 5", arg=top)
