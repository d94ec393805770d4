"""The coding exercises, solved in the page: the browser must reply as CPython does."""

import json
import linecache
import os
import re
import tomllib
from contextlib import contextmanager, redirect_stdout
from io import StringIO

import nbformat
import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect
from serving import Handler, serve

from tools.source.cells import read_chapter, tags
from tools.source.contents import ROOT, read_book
from tools.source.stubs import stubs
from urbf_tutorial.exercises import check, define_check
from urbf_tutorial.exercises.own import SEALED

BOOK = read_book(ROOT)
ANSWERS = tomllib.loads((ROOT / "tests/exercises/student_answers.toml").read_text("utf-8"))
STUBS = {page: list(stubs(read_chapter(page), {})) for page in BOOK.notebooks}
FIRST = "book/01-plain-mlp.html"
RIGHT = "def mean_squared_error(p, y):\n    return np.mean((p[:, 0] - y) ** 2)"
# Python's and NumPy's own words for an error change between their versions.
ERROR_TEXT = re.compile(r"(?<=raised )(\w+).*?(?=\nIt happened|\nThe smallest|\Z)", re.DOTALL)
ASK = """([job, codes]) => Promise.resolve().then(async () => {
  const results = [];
  window.python ??= new Worker("../_static/exercises/worker.js", {type: "module"});
  for (const code of codes) results.push(await new Promise((done) => {
    let plots = 0;
    python.onmessage = ({data}) => data.end ? done({...data.end, plots}) : (plots += !!data.plot);
    python.postMessage({sizes: EXERCISES.sizes, cache: "default", job: {...job, code}});
  }));
  return results;
})"""
TEXT = "lines => lines.map((line) => line.textContent).join('\\n')"


def code_in(exercise):
    exercise.scroll_into_view_if_needed()
    return exercise.locator(".cm-line").evaluate_all(TEXT)


def in_cpython(code, call):
    linecache.cache["cell"] = (len(code), None, code.splitlines(keepends=True), "cell")
    exec(compile(code, "cell", "exec"), names := {"np": np, "check": check})
    with redirect_stdout(printed := StringIO()):
        exec(call, names)
    return printed.getvalue().strip()


@pytest.fixture(scope="module")
def root(site):
    if not (site / "_static/exercises/library.zip").exists():
        (pytest.fail if os.getenv("URBF_REQUIRE_PYODIDE") else pytest.skip)("no Pyodide")
    with serve(site) as address:
        yield address


@contextmanager
def visit(browser, root, page, **options):
    with browser.new_context(**options) as context:
        tab = context.new_page()
        tab.asked = []
        context.on("request", lambda request: tab.asked.append(request.url))
        tab.goto(root + page)
        yield tab
        assert [url for url in tab.asked if not url.startswith((root, "data:", "blob:"))] == []


def answer(exercise, code=None):
    if code is not None:
        exercise.get_by_role("textbox").fill(code)
    exercise.get_by_role("button", name="Run").click()
    expect(exercise.get_by_role("button", name="Stop")).to_be_hidden(timeout=90_000)
    return exercise.get_by_role("status").inner_text().strip()


@pytest.mark.house
def test_every_live_exercise_gets_the_notebooks_replies(browser, root):
    live = [(page, stub) for page in STUBS for stub in STUBS[page] if not stub["lacks"]]
    assert len(live) >= 20
    drawn = set()
    with visit(browser, root, FIRST) as tab:
        for page, stub in live:
            built = tab.request.get(root + BOOK.html(page)).text()
            assert json.dumps(stub).replace("<", "\\u003c") in built
            cells, name = read_chapter(page).cells, stub["name"]
            solution = next(
                c.source
                for c in cells[stub["cell"] :]
                if c.cell_type == "code" and "solution" in tags(c)
            )
            solved = stub["stub"] + re.sub(r"(?m)^check\(.*", "", solution)
            first, right = tab.evaluate(ASK, [stub, [stub["stub"], solved]])
            assert right["solved"] and not first["solved"], (name, right)
            drawn |= {page} if right["plots"] else set()
            if not stub["call"]:
                assert first["reply"] == right["reply"] == ""
                continue
            assert first["reply"].startswith("Not attempted yet") and right["reply"] == "Correct."
            assert bool(stub["then"]) == ("then=" in stub["call"])
            for function in stub["then"]:
                (pasted,) = tab.evaluate(ASK, [stub, [f"{solved}\ndel {function}"]])
                assert pasted == right, name
            stub = stub | {"call": stub["call"].replace(", then=show", "")}
            codes = [entry["code"] for entry in ANSWERS[name]]
            for code, result in zip(codes, tab.evaluate(ASK, [stub, codes]), strict=True):
                expected = ERROR_TEXT.sub(r"\1", in_cpython(code, stub["call"]))
                assert ERROR_TEXT.sub(r"\1", result["reply"]) == expected, code
    assert drawn == {page for page in STUBS if page.name[0].isdigit()}


@pytest.mark.house
def test_each_run_starts_clean_and_has_what_the_chapter_taught(browser, root):
    (posterior,) = (s for found in STUBS.values() for s in found if s["name"] == "posterior")
    taught = (
        "def posterior(counts, expected, prior):\n"
        "    return softmax(log_likelihood(counts, expected).sum(1) + np.log(prior))\n"
    )
    slips = ["np.exp = 3", "np.linalg.norm = np.log = None", "np.seterr(all='raise')"]
    slips += ["import builtins; builtins.len = builtins.dict = 0", "softmax = 1", "exit()"]
    slips += ["import sys; sys.setrecursionlimit(40)", "import numpy.ma; np.ma = np.sum = 1"]
    with visit(browser, root, FIRST) as tab:
        codes = [code for slip in slips for code in [slip, taught]]
        assert {one["reply"] for one in tab.evaluate(ASK, [posterior, codes])[1::2]} == {"Correct."}
        codes = ["URBF(1, 2)", "input()", "nowhere"]
        replies = [one["reply"] for one in tab.evaluate(ASK, [posterior, codes])]
    for reply, words in zip(replies, ["URBF needs", "cannot ask", "not defined"], strict=True):
        assert words in reply


@pytest.mark.house
@pytest.mark.slow
def test_a_plot_shows_its_numbers_and_keeps_its_words_as_text(browser, root):
    with visit(browser, root, FIRST, viewport={"width": 375, "height": 667}) as tab:
        exercise = tab.locator(".live-exercise").first
        code = "plot([1, 2, 4], {'<b>a</b>': [1e-3, np.nan, 1]}, points=([1, 3], [0, 1]), log='y')"
        answer(exercise, f"{code}\nplot(picture=np.eye(3))\n{RIGHT}")
        lines, picture = exercise.locator(".plot").all()
        expect(lines.locator(".legend")).to_have_text("<b>a</b>")
        expect(lines).to_contain_text("0.01")
        expect(lines.locator("[aria-label=dot] circle")).to_have_count(1)
        expect(picture.locator("[aria-label=raster] image")).to_be_visible()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.house
@pytest.mark.slow
def test_a_download_that_breaks_off_says_so_and_no_file_needs_its_type(browser, root, site):
    class Poor(Handler):
        cuts = True

        def guess_type(self, path):
            is_unknown = path.endswith((".mjs", ".wasm"))
            return "application/octet-stream" if is_unknown else super().guess_type(path)

        def copyfile(self, source, target):
            target.write(source.read(100_000 if Poor.cuts and ".wasm" in self.path else -1))

    with serve(site, Poor) as address, visit(browser, address, FIRST) as tab:
        exercise = tab.locator(".live-exercise").first
        assert "broke off" in answer(exercise, RIGHT)
        Poor.cuts = False
        exercise.get_by_role("button", name="Run").click()
        exercise.get_by_role("button", name="Stop").click()
        expect(exercise.get_by_role("status")).to_contain_text("has not run yet")
        assert answer(exercise) == "Correct."


@pytest.mark.house
def test_a_reader_types_runs_stops_and_comes_back(browser, root):
    with visit(browser, root, FIRST) as tab:
        exercise = tab.locator(".live-exercise").first
        editor, stub = exercise.get_by_role("textbox"), STUBS[BOOK.notebooks[1]][0]["stub"]
        assert code_in(exercise) == stub
        assert not [url for url in tab.asked if re.search(r"pyodide|worker|\.zip|\.py$", url)]

        editor.fill("")
        tab.keyboard.type("if 1:\nx\n")
        tab.keyboard.press("Shift+Tab")
        tab.keyboard.type("y")
        assert code_in(exercise) == "if 1:\n    x\ny"
        expect(exercise.locator(".tok-keyword")).to_have_text("if")
        tab.keyboard.press("Tab")
        tab.keyboard.press("Control+z")
        assert not code_in(exercise).endswith("    y")
        tab.keyboard.press("Escape")
        tab.keyboard.press("Tab")
        expect(exercise.get_by_role("button", name="Run and check")).to_be_focused()

        reply = answer(exercise, "print('<b>hi</b>')\ndef mean_squared_error(p, y):\n    return z")
        assert "NameError" in reply and "line 3: return z" in reply and ".py" not in reply
        assert exercise.locator("pre").inner_text().strip() == "<b>hi</b>"
        assert re.search(r"line 2.*SyntaxError", answer(exercise, "\ndef f(:"), re.DOTALL)

        editor.fill("while True: print(1)")
        tab.keyboard.press("Control+Enter")
        expect(exercise.get_by_role("status")).to_contain_text("Running")
        expect(exercise.get_by_role("button", name="Run")).to_be_disabled()
        expect(exercise.locator("pre")).to_contain_text("(and more)")
        exercise.get_by_role("button", name="Stop").click()
        expect(exercise.get_by_role("status")).to_contain_text("your loop")
        expect(exercise.locator("pre")).to_contain_text("1\n1")
        assert answer(exercise, RIGHT) == "Correct."
        editor.fill("broken")
        expect(exercise.get_by_role("status")).to_be_empty()
        assert answer(exercise, RIGHT) == "Correct."

        tab.reload()
        assert code_in(exercise) == RIGHT
        expect(exercise.get_by_text("Solved")).to_be_visible()
        exercise.get_by_role("button", name="Reset").click()
        tab.reload()
        assert code_in(exercise) == stub
        expect(exercise.get_by_text("Solved")).to_be_hidden()


@pytest.mark.house
def test_from_disk_on_a_dark_phone_it_says_why_not_and_is_accessible(browser, root, site):
    phone = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "color_scheme": "dark"}
    with visit(browser, f"{site.resolve().as_uri()}/", "book/03-urbf-layer.html", **phone) as tab:
        assert "opened from a file" in answer(tab.locator(".live-exercise").first)
        expect(tab.get_by_role("textbox", name="Exercise 3.1")).to_be_visible()
        expect(tab.locator(".needs-notebook")).to_contain_text(["needs PyTorch"] * 2)
        options = {"resultTypes": ["violations"], "preload": False}
        assert Axe().run(tab, ".live-exercise", options).response["violations"] == []


@pytest.mark.slow
def test_an_instructors_own_exercise_is_live_unless_python_cannot_be_had(
    small_book, browser, root, monkeypatch, tmp_path
):
    cells = nbformat.read(ROOT / "book/_templates/chapter.ipynb", 4).cells
    setup = new_code_cell("import numpy as np\nfrom urbf_tutorial.exercises import check")
    small_book.write(page=[new_markdown_cell("# Title"), setup, *cells[2:]])
    with monkeypatch.context() as offline:
        offline.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
        offline.setenv("PATH", "")
        offline.setenv("URBF_REQUIRE_PYODIDE", "1")
        assert "npm is not installed" in small_book.build(passes=False)
        offline.delenv("URBF_REQUIRE_PYODIDE")
        assert small_book.build().count("will not run in the page") == 1
        assert "EXERCISES" not in small_book.html("page")
    small_book.build()
    with (
        serve(small_book.root / "_build/html") as own,
        visit(browser, own, "book/page.html") as tab,
    ):
        exercise, head = tab.locator(".live-exercise"), "def mean_rate(counts, dt): return "
        assert "Divide by dt too" in answer(exercise, head + "counts.mean()")
        assert answer(exercise, head + "counts.mean() / dt") == "Correct."


def test_an_exercise_that_needs_more_than_the_page_has_says_what():
    import torch

    define_check("on_tensors", lambda x: 2 * x, [(torch.ones(2),)])
    define_check("plain", lambda x: 2 * x, [(np.ones(2),)])
    sources = {
        'def f(x): return x\ncheck("on_tensors", f)': ["PyTorch"],
        'import math\ndef f(x): return [np.e * v for v in x]\ncheck("plain", f)': [],
        'from scipy import fft\ndef f(x): return RATE * x\ncheck("plain", f)': ["SciPy"],
        "print(table[1])": [],
        "print(layer())": ["PyTorch"],
    }
    above = "import torch\ntable = {}\nfor k in range(2): table[k] = k\ndef layer(): torch"
    cells = [new_code_cell(source, metadata={"tags": ["attempt"]}) for source in sources]
    found = list(stubs(new_notebook(cells=[new_code_cell(above), *cells]), SEALED))
    assert [stub["lacks"] for stub in found] == list(sources.values())
    exec("\n".join(found[0]["statements"][i] for i in found[0]["recipes"]["table"]), names := {})
    assert names["table"] == {0: 0, 1: 1}
