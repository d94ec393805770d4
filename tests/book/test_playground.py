"""The playground: its mathematics against the library's, and its page as a reader uses it."""

import json
import re
from functools import partial
from types import SimpleNamespace
from urllib.parse import urlencode

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from PIL import Image
from playwright.sync_api import expect
from torch import nn

from tools.source import playground
from tools.source.contents import ROOT
from urbf_tutorial import predict, train
from urbf_tutorial.networks import build_network
from urbf_tutorial.training.preparation import Schedule

pytestmark = pytest.mark.house
UPRIGHT, SIDEWAYS = {"width": 375, "height": 667}, {"width": 667, "height": 320}
LAPTOP = {"width": 1280, "height": 720}
on_phones = pytest.mark.parametrize("screen", [UPRIGHT, SIDEWAYS], ids=["upright", "sideways"])
# Other people's pages link to these, so a reworded question must keep its address.
ADDRESSES = {
    "why-is-the-mlp-blurred": {"cutoff": 4, "mlp": 1},
    "can-curves-be-too-narrow": {"urbf": 0.1, "trained": False},
    "is-the-hidden-layer-needed": {"target": "spiral", "hidden": False},
    "can-the-scale-be-too-high": {"ffm": 16, "points": 200},
    "does-turning-the-target-matter": {"target": "stripes", "angle": 45},
    "what-happens-beyond-the-data": {"cutoff": 2, "middle": True},
}
COMPARE = """([design, weights, frequencies, x, y, orders]) => {
  const model = new (networks().Network)(design);
  const all = (part) => model.parameters.flatMap((parameter) => [...parameter[part]]);
  const own = all("values");
  model.parameters.forEach(({ values }, i) => values.set(weights[i]));
  model.layers[0].frequencies?.set(frequencies);
  const data = { x: Float64Array.from(x), y: Float64Array.from(y) };
  const outputs = [...model.predict(data.x)];
  model.backward(data.x.subarray(0, 2 * 37), data.y.subarray(0, 37));
  const gradients = all("gradient");
  for (const order of orders) model.epoch(data, order, 0.01);
  return { own, outputs, gradients, trained: all("values") };
}"""


@pytest.mark.parametrize(("width", "hidden"), [(64, True), (32, False)])
@pytest.mark.parametrize("method", ["mlp", "urbf", "urbf_fixed", "mrbf", "mrbf_fixed", "ffm"])
def test_the_mathematics_is_the_librarys(browser, method, width, hidden):
    random = np.random.default_rng(0)
    x, y = random.random((301, 2)), random.normal(size=301)
    model = build_network(method, 2, width=width, knob=0.5, high=1)
    model = (model if hidden else model[:-7].append(nn.Linear(width, 1))).double()
    parameters = [p for p in model.parameters() if p.requires_grad]
    start = nn.utils.parameters_to_vector(parameters).detach().numpy()
    with torch.no_grad():  # training can take a width or a β below zero
        for name, tensor in model[0].named_parameters():
            tensor[::3] *= -1 if name in ("widths", "betas") else 1
        if method == "mrbf_fixed":  # the page draws its own centres off the grid
            model[0].centers.copy_(torch.tensor(own_centers(browser, width)).view(-1, 2))
    design = {"method": method.removesuffix("_fixed"), "width": width, "knob": 0.5}
    design |= {"hidden": hidden, "trained": not method.endswith("_fixed")}
    frequencies = getattr(model[0], "frequencies", torch.zeros(0)).flatten().tolist()
    orders = [order.tolist() for order in Schedule(2, 128, 0, None).shuffles(len(x), False)]
    weights = [p.flatten().tolist() for p in parameters]
    found = in_engine(browser, COMPARE, [design, weights, frequencies, [*x.flat], [*y], orders])

    assert_allclose(found["outputs"], predict(model, x), atol=1e-7)
    loss = nn.functional.mse_loss(model(torch.tensor(x[:37]))[:, 0], torch.tensor(y[:37]))
    gradients = torch.cat([part.flatten() for part in torch.autograd.grad(loss, parameters)])
    assert_allclose(found["gradients"], gradients, rtol=1e-5, atol=1e-8)
    after = []
    record = lambda *_: after.append(nn.utils.parameters_to_vector(parameters).tolist())  # noqa: E731
    train(model, (x, y), (x, y), learning_rate=0.01, epochs=2, on_epoch=record)
    assert_allclose(found["trained"], after[-1], atol=1e-6)
    assert np.abs(after[-1] - start).max() > 0.03

    # Its own start has the library's curves, and weights of the library's size.
    fixed = {"urbf": 2 * width, "mrbf": 50}.get(method, 0)
    assert_allclose(found["own"][:fixed], start[:fixed], atol=1e-7)
    assert np.std(found["own"]) == pytest.approx(np.std(start), rel=0.25)


def in_engine(browser, code, argument):
    with browser.new_page() as tab:
        tab.add_script_tag(path=ROOT / "book/_static/playground/network.js")
        return tab.evaluate(code, argument)


def own_centers(browser, width):
    code = "design => [...new (networks().Network)(design).layers[0].centers]"
    return in_engine(browser, code, {"method": "mrbf", "width": width, "knob": 1})


class Playground:
    """The built page, opened from disk on a phone."""

    def __init__(self, tab, site):
        self.tab, self.site, self.root = tab, site, tab.locator(".playground")
        self.status = self.root.get_by_role("status").filter(has_text=re.compile("."))

    def open(self, ending="", page="playground"):
        self.tab.goto("about:blank")
        self.tab.goto((self.site / f"book/{page}.html").as_uri() + ending)
        self.settle()
        return self

    def race(self, code):
        return self.root.evaluate(f"({{race}}) => {code}")

    def settle(self):
        idle = "r => r.fits && !r.trainer.busy && r.epoch >= r.until"
        self.tab.wait_for_function(f"({idle})(document.querySelector('.playground').race)")

    def come_to_rest(self):
        """Wait until the page has not scrolled for 20 frames."""
        self.tab.evaluate("""async () => {
          for (let still = 0, top; still < 20; still = top === scrollY ? still + 1 : 0) {
            top = scrollY;
            await new Promise(requestAnimationFrame);
          }
        }""")

    def run(self, epochs):
        self.race(f"{{ race.until = {epochs}; race.advance(); }}")
        self.settle()
        return {method: runs[-1] for method, runs in self.race("race.histories").items()}

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def control(self, name):
        return self.root.get_by_label(name, exact=True)


@pytest.fixture
def page(site, browser):
    with browser.new_context(viewport={"width": 375, "height": 800}, has_touch=True) as context:
        tab, trouble = context.new_page(), []
        tab.set_default_timeout(120_000)
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("request", lambda r: r.url.startswith(("file:", "blob:")) or trouble.append(r.url))
        yield Playground(tab, site)
    assert not trouble


def test_play_pause_step_and_a_reset_to_the_same_start(page):
    page.open().button("Step").tap()
    page.settle()
    expect(page.root.get_by_role("timer")).to_have_text("epoch 1")
    first = page.run(5)
    page.button("Play").press("Enter")
    page.tab.wait_for_function("document.querySelector('.playground').race.epoch > 20")
    page.button("Pause").press("Enter")
    page.button("Reset").tap()
    page.settle()
    assert page.race("race.epoch") == 0
    assert page.run(5) == first


def test_it_rests_while_out_of_view(page):
    page.open().button("Play").tap()
    page.tab.evaluate("scrollTo({top: 1e6, behavior: 'instant'})")
    race = "document.querySelector('.playground').race"
    page.tab.wait_for_function(f"!{race}.inView && !{race}.trainer.busy")
    epoch = page.race("race.epoch")
    page.tab.wait_for_timeout(400)
    assert page.race("race.epoch") == epoch
    page.button("Pause").scroll_into_view_if_needed()
    page.tab.wait_for_function(f"{race}.epoch > {epoch}")


def test_with_reduced_motion_the_pictures_change_seldom(page):
    page.tab.emulate_media(reduced_motion="reduce")
    page.open().race("{ race.drawnAt = Infinity; }")  # as if the last picture were always recent
    page.button("Play").tap()
    page.tab.wait_for_function("document.querySelector('.playground').race.epoch > 5")
    expect(page.root.get_by_role("timer")).to_have_text("epoch 0")
    page.button("Pause").tap()
    expect(page.root.get_by_role("timer")).not_to_have_text("epoch 0")


def test_each_control_works_at_both_ends_and_the_address_keeps_it(page):
    page.open().button("More settings").tap()
    page.control("show M-RBF").tap()
    for key in ["Home", "End"]:
        for slider in page.root.locator("input[type=range]:visible").all():
            slider.press(key)
        for name in ["points in the middle only", "train the curves", "hidden layers"]:
            page.control(name).press("Space")
        losses, settings = page.run(3), page.race("race.settings")
        assert not re.search("NaN|Infinity|undefined", page.root.inner_html())
        page.open(page.tab.url.partition(".html")[2]).button("More settings").tap()
        assert page.race("race.settings") == settings
        assert page.run(3) == losses


def test_a_bad_address_is_named_as_text(page):
    page.open("?width=7&target=<b>x</b>&rate=0.10&utm=1")
    expect(page.root.get_by_role("alert")).to_contain_text('width to "7", not one of 16, 32')
    expect(page.root.get_by_role("alert")).to_contain_text("<b>x</b>")
    assert page.race("[race.settings.width, race.settings.rate]") == [64, 0.1]


def test_divergence_is_named_and_nan_is_never_shown(page):
    page.open("?rate=10&hidden=false").run(2)
    expect(page.status).to_contain_text("diverged")
    page.open("?rate=1").run(40)
    expect(page.status).to_contain_text("units have died")
    page.race("{ race.settings.rate = 1e300; race.start(race.settings, race.task); }")
    assert page.run(3)["urbf"]["test"] == float("inf")
    expect(page.status).to_contain_text(re.compile("U-RBF[^.]* diverged"))
    assert not re.search("NaN|Infinity", page.root.inner_html())


@pytest.mark.parametrize(
    "query",
    [
        "cutoff=12&noise=0.5&bumps=true&trained=false",
        "target=stripes&angle=35&hidden=false&width=16",
        "target=terrain&middle=true&points=2400",
        "target=photograph",
        "target=spiral",
        "target=paint",
    ],
)
def test_the_python_trains_the_same_set_up(page, query, capsys):
    losses = page.open(f"?{query}").run(3)
    page.button("Copy as Python").tap()
    names = {}
    exec(page.root.locator("pre").inner_text(), names)
    task = page.race("({...race.task, x: [...race.task.data.x], y: [...race.task.data.y]})")
    assert_allclose(task["x"], names["data"][0].ravel())
    assert_allclose(task["y"], names["data"][1], atol=1e-3)
    assert sorted(task["test"]) == names["test"].tolist()
    printed = re.findall(r"(\w+?)(?:_fixed)? test MSE: (.*)", capsys.readouterr().out)
    assert [name for name, _ in printed] == list(losses)
    size = sum(p.numel() for p in names["model"].parameters() if p.requires_grad)
    count = "d => new (networks().Network)(d).parameters.flatMap(p => [...p.values]).length"
    assert page.tab.evaluate(count, page.race("race.trainer.pending.setup.designs.at(-1)")) == size


def test_pointing_at_a_curve_lights_its_stripe(page):
    strip = page.open().control("tuning curve of input 1")
    strip.tap(position={"x": 0.26 * strip.bounding_box()["width"], "y": 5})
    expect(strip).to_have_attribute("aria-valuetext", re.compile("centre 0.27"))
    strip.press("ArrowRight")
    alpha = "[...race.cards.urbf.overlay.getContext('2d').getImageData(0, 0, 64, 64).data]"
    stripe = np.reshape(page.race(alpha), (64, 64, 4))[:, :, 3]
    assert (stripe.argmax(1) == 19).all()  # the tenth centre of 32, at 9.5 / 32
    assert "playground.html" in page.tab.url


def test_the_reader_paints_by_touch_and_by_keyboard(page):
    page.open("?target=paint").button("Clear").tap()
    expect(page.status).to_contain_text("blank")
    canvas = page.control("Target: picture")
    canvas.tap(position={"x": 3, "y": 3})
    assert np.reshape(page.race("[...race.task.y]"), (64, 64))[1, 62] > 0
    for key in ["ArrowDown"] * 5 + ["Shift+ArrowRight"]:
        canvas.press(key)
    painted = np.reshape(page.race("[...race.task.y]"), (64, 64)) > 0
    assert painted[3, 47]
    assert not painted[1, 55]


def test_a_picture_of_ones_own_is_cropped_upright_and_a_bad_file_is_named(page, tmp_path):
    pixels = np.zeros((128, 256), np.uint8)
    pixels[:64, :128] = 255  # the top left
    Image.fromarray(pixels).save(tmp_path / "mine.png")
    (tmp_path / "notes.png").write_text("no picture")
    page.open("?target=picture").control("your picture").set_input_files(tmp_path / "mine.png")
    expect(page.status).to_have_count(0)
    page.control("your picture").set_input_files(tmp_path / "notes.png")
    expect(page.root.get_by_role("alert")).to_contain_text("cannot read notes.png")
    bright = np.reshape(page.race("[...race.task.y]"), (64, 64)) > 0
    assert bright[:31, 33:].all()
    assert bright.mean() == pytest.approx(0.25, abs=0.02)


def test_welcome_shows_the_librarys_fits_and_one_press_races_from_the_start(page):
    page.tab.goto((page.site / "book/welcome.html").as_uri())
    shown = page.root.locator(".losses .test").all_inner_texts()
    assert len(shown) == 3
    expect(page.root).to_contain_text("from other random weights and batches")
    page.button("Play").tap()
    expect(page.root.get_by_role("timer")).to_have_text("epoch 50", timeout=120_000)
    mlp, urbf, fourier = (runs[-1]["test"] for runs in page.race("race.histories").values())
    assert mlp > 2 * max(urbf, fourier)
    page.button("Play").tap()
    expect(page.root.get_by_role("timer")).to_have_text(re.compile(r"epoch [1-3]?\d$"))


def test_a_chapters_link_opens_its_question(page):
    chapters = [page.site / "book" / f"{path.stem}.html" for path in ROOT.glob("book/*.ipynb")]
    text = "".join(path.read_text(encoding="utf-8") for path in chapters)
    linked = set(re.findall(r'href="playground.html#([\w-]+)', text))
    options = page.open().control("question").locator("option").all()
    assert linked == {option.get_attribute("value") for option in options} - {""}
    page.open("#can-the-scale-be-too-high")
    expect(page.control("question")).to_be_in_viewport()
    expect(page.root.locator(".lesson a")).to_have_attribute("href", "04-fourier-features.html")
    assert page.race("race.settings.ffm") == 16


def test_a_questions_settings_are_in_view_and_leave_with_it(page):
    shown = page.open().root.locator(".more label:visible")
    defaults = page.race("race.settings")
    expect(shown).to_have_count(0)
    page.control("question").select_option("can-curves-be-too-narrow")
    expect(shown).to_have_text(["layer width W: 32", "train the curves"])
    page.control("train the curves").tap()  # back at its default, it stays under the finger
    expect(shown).to_have_count(2)
    page.control("cutoff").press("ArrowRight")
    assert page.race("[race.settings.cutoff, race.settings.urbf]") == [4, 0.1]
    page.control("target").select_option("spiral")
    assert page.race("race.settings") == defaults | {"target": "spiral"}
    expect(shown).to_have_count(0)


def test_back_and_forward_bring_the_page_with_the_address(page):
    page.open("#why-is-the-mlp-blurred").control("question").select_option(index=2)
    page.control("cutoff").press("End")
    page.tab.evaluate("location.hash = 'can-the-scale-be-too-high'")
    expect(page.control("question")).to_have_value("can-the-scale-be-too-high")
    expect(page.control("question")).to_be_in_viewport()
    for move, question, cutoff in [
        (page.tab.go_back, "can-curves-be-too-narrow", 12),
        (page.tab.go_back, "why-is-the-mlp-blurred", 4),
        (page.tab.go_forward, "can-curves-be-too-narrow", 12),
    ]:
        move()
        expect(page.control("question")).to_have_value(question)
        assert page.tab.url.endswith(question)
        assert page.race("race.settings.cutoff") == cutoff


@pytest.mark.parametrize("screen", [UPRIGHT, LAPTOP], ids=["phone", "laptop"])
@pytest.mark.parametrize("by", ["menu", "heading"])
@pytest.mark.slow
def test_back_to_a_question_shows_the_playground(page, screen, by):
    page.tab.set_viewport_size(screen)
    page.open().control("question").select_option("why-is-the-mlp-blurred")
    if by == "menu":
        page.control("question").select_option("can-the-scale-be-too-high")
    else:
        heading = page.tab.locator("h3", has_text="Can the scale be too high?")
        heading.hover()
        heading.locator("a").click()
    page.come_to_rest()
    page.tab.go_back()
    page.come_to_rest()
    expect(page.control("question")).to_have_value("why-is-the-mlp-blurred")
    expect(page.control("question")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    "screen",
    [UPRIGHT, *(pytest.param(other, marks=pytest.mark.slow) for other in [SIDEWAYS, LAPTOP])],
    ids=["up", "sideways", "laptop"],
)
def test_another_page_can_link_to_each_question(page, screen, tmp_path):
    page.tab.set_viewport_size(screen)
    address, lab = (page.site / "book/playground.html").as_uri(), tmp_path / "lab.html"
    lab.write_text("".join(f'<p><a href="{address}#{id}">{id}</a>' for id in ADDRESSES))
    for question, settings in ADDRESSES.items():
        page.tab.goto(lab.as_uri())
        with page.tab.expect_navigation():
            page.tab.get_by_text(question).click()
        page.come_to_rest()
        expect(page.control("question")).to_have_value(question)
        assert page.race("race.settings").items() >= settings.items()
        assert 48 < page.control("question").bounding_box()["y"] < 160  # under the theme's bar
        if screen != SIDEWAYS:
            expect(page.button("Play")).to_be_in_viewport(ratio=1)
    expect(page.control("question").locator("option")).to_have_count(1 + len(ADDRESSES))
    page.open("#why-is-it-blurred")
    expect(page.root.get_by_role("alert")).to_contain_text("no question of this page")


@pytest.mark.parametrize("name", ["playground", "welcome"])
def test_play_at_the_foot_of_a_low_screen_trains_and_shows_it(page, name):
    page.tab.set_viewport_size(SIDEWAYS)
    page.tab.goto((page.site / f"book/{name}.html").as_uri())
    page.button("Play").evaluate("b => b.scrollIntoView({block: 'end', behavior: 'instant'})")
    page.button("Play").tap()
    expect(page.root.get_by_role("timer")).to_have_text(re.compile("epoch [1-9]"), timeout=20_000)
    expect(page.control("U-RBF: picture")).to_be_in_viewport(ratio=0.5)
    expect(page.button("Pause")).to_be_in_viewport()


@on_phones
def test_each_message_stands_by_its_control(page, screen, tmp_path):
    def beside(control, text):
        message = page.root.locator(".status", has_text=text).bounding_box()
        assert 0 < message["y"] - control.bounding_box()["y"] < screen["height"] / 2

    page.tab.set_viewport_size(screen)
    beside(page.open("?target=moon").control("target"), "moon")
    (tmp_path / "notes.png").write_text("no picture")
    page.open("?target=picture").control("your picture").set_input_files(tmp_path / "notes.png")
    beside(page.control("your picture"), "cannot read")
    beside(page.control("your picture"), "blank")
    page.button("Copy as Python").tap()
    beside(page.button("Copy as Python"), "below")
    page.open("?rate=10&hidden=false").run(2)
    beside(page.control("learning rate"), "diverged")


def load_picture(page, folder, grey_and_alpha):
    Image.fromarray(grey_and_alpha).save(folder / "mine.png")
    run = page.race("race.trainer.id")
    page.control("your picture").set_input_files(folder / "mine.png")
    page.tab.wait_for_function(f"document.querySelector('.playground').race.trainer.id > {run}")
    return np.reshape(page.race("[...race.task.y]"), (64, 64))


@pytest.mark.parametrize("shades", [(255, 255), (0, 0), (128, 128), (0, 255)])
def test_shapes_of_any_shade_stand_out_from_a_transparent_ground(page, tmp_path, shades):
    pixels = np.zeros((64, 64, 2), np.uint8)
    pixels[:, :24], pixels[:, 56:] = ((shade, 255) for shade in shades)
    y = load_picture(page.open("?target=picture"), tmp_path, pixels)
    assert (abs(y[[10, 60]] - y[40]) > 1).all()


def test_ones_own_targets_and_their_scales_outlast_a_visit_elsewhere(page, tmp_path):
    page.open("?target=picture&urbf=0.25")
    picture = load_picture(page, tmp_path, np.tri(64, dtype=np.uint8) * 255)
    assert page.race("race.settings.urbf") == 0.25
    assert page.tab.url.endswith("urbf=0.25")
    page.control("target").select_option("paint")
    page.control("Target: picture").tap(position={"x": 3, "y": 3})
    page.tab.wait_for_function("document.querySelector('.playground').race.task.y[126] > 0")
    painting = page.race("[...race.task.y]")
    page.tab.goto((page.site / "book/glossary.html").as_uri())
    page.tab.go_back()
    assert page.race("[...race.task.y]") == painting
    page.control("target").select_option("picture")
    assert page.race("[...race.task.y]") == picture.ravel().tolist()


def test_the_python_follows_a_rate_that_changed_on_the_way(page):
    def stages():
        page.button("Copy as Python").tap()
        return re.findall(r"rate=(.*), epochs=(\d+)", page.root.locator("pre").inner_text())

    page.open("?rate=0.03&points=50").run(2)
    page.control("learning rate").press("Home")
    assert stages() == [("0.03", "2"), ("0.0003", "300")]
    page.run(3)
    assert stages() == [("0.03", "2"), ("0.0003", "1")]
    compile(page.root.locator("pre").inner_text(), "copied", "exec")
    page.button("Reset").tap()
    assert stages() == [("0.0003", "300")]


def test_on_a_phone_a_picture_shares_the_screen_with_its_controls_and_its_chart(page):
    page.open().button("More settings").tap()
    card = page.root.get_by_role("group", name="U-RBF")
    card.evaluate("card => card.scrollIntoView({block: 'end', behavior: 'instant'})")
    for control in [page.button("Play"), page.control("hidden layers"), card.locator("input")]:
        expect(control).to_be_in_viewport(ratio=0.9)
    panel = page.root.locator(".panel").bounding_box()
    assert panel["y"] + panel["height"] < card.bounding_box()["y"]
    expect(card.locator(".chart")).to_contain_text("0epoch50")


# As the worker trains, but for any seed, and with no pictures on the way. Seed 0 is the page's.
FIT = """([query, method, epochs, seed]) => {
  const { Network, randomSource, shuffle } = (window.library ??= networks());
  const { settings } = readSettings(query), { y, rows, test, data } = makeTask(settings);
  const model = new Network({ ...settings, method, knob: knobOf(settings, method), seed });
  const [order, random] = [[...rows.keys()], randomSource(seed + 1)];
  while (epochs--) model.epoch(data, shuffle(order, random), settings.rate);
  const picture = model.predict(GRID), loss = (at) => average(at, (n) => (picture[n] - y[n]) ** 2);
  return { test: loss(test), training: loss(rows), json: JSON.stringify([[...picture], [...y]]) };
}"""


@pytest.fixture(scope="module")
def engine(site, browser):
    with browser.new_page() as tab:
        for name in ["data", "network", "settings", "targets"]:
            tab.add_script_tag(path=site / f"_static/playground/{name}.js")
        yield tab


@pytest.mark.parametrize("method", ["mlp", "urbf", "ffm"])
def test_welcomes_race_is_the_librarys_once_given_its_weights_and_batches(engine, method):
    x, exact = playground.target("noise", cutoff=6)
    # The page's target is rounded, and training magnifies even that.
    y = np.array(engine.evaluate("[...makeTask(readSettings('cutoff=6').settings).y]"))
    assert_allclose(y, exact, atol=1e-3)
    rows = playground.draws()[0][:800]
    model = build_network(method, 2, knob=2, high=1).double()
    weights = [p.flatten().tolist() for p in model.parameters() if p.requires_grad]
    frequencies = getattr(model[0], "frequencies", torch.zeros(0)).flatten().tolist()
    orders = [order.tolist() for order in Schedule(5, 128, 0, None).shuffles(800, False)]
    code = """([method, weights, frequencies, orders]) => {
      const { settings } = readSettings("cutoff=6"), { data } = makeTask(settings);
      const model = new (networks().Network)({ ...settings, method, knob: 2 });
      model.parameters.forEach(({ values }, i) => values.set(weights[i]));
      model.layers[0].frequencies?.set(frequencies);
      for (const order of orders) model.epoch(data, order, settings.rate);
      return [...model.predict(GRID)];
    }"""
    given = np.array(engine.evaluate(code, [method, weights, frequencies, orders]))
    own = np.array(json.loads(engine.evaluate(FIT, [f"{method}=2", method, 5, 0])["json"])[0])
    fits, data = [], (x[rows], y[rows])
    record = lambda *_: fits.append(predict(model, x))  # noqa: E731
    train(model, data, data, learning_rate=0.01, epochs=5, on_epoch=record)
    assert np.std(given - fits[-1]) < 1e-3 < 0.01 < np.std(own - fits[-1])


@pytest.fixture(params=[0, pytest.param(1, marks=pytest.mark.slow)])
def fit(engine, request):
    """Train one network with a question's settings, and the changes that the reader makes."""
    text = (ROOT / "book/playground.md").read_text(encoding="utf-8")
    questions = dict(re.findall(r'### (.*)\n\n<div data-settings="(.*?)"', text))

    def fit(question, method, epochs, **changes):
        query = f"{questions[question]}&{urlencode(changes)}"
        found = engine.evaluate(FIT, [query, method, epochs, request.param])
        picture, y = np.reshape(json.loads(found.pop("json")), (2, 64, 64))
        return SimpleNamespace(**found, picture=picture, y=y)

    return fit


def test_the_mlp_finds_coarse_features_first_and_no_gain_closes_the_gap(fit):
    fit = partial(fit, "Why is the MLP blurred?", epochs=50)
    mlp = fit("mlp")
    cycles = np.hypot(*np.meshgrid(*2 * [np.fft.fftfreq(64, 1 / 64)]))
    left, whole = (abs(np.fft.fft2(field)) ** 2 for field in [mlp.y - mlp.picture, mlp.y])
    bands = [(cycles > 0) & (cycles <= 3), cycles > 3]
    coarse, fine = (left[band].sum() / whole[band].sum() for band in bands)
    assert coarse < 0.7 * fine
    best = min(run.test for run in [mlp, fit("mlp", mlp=3), fit("mlp", mlp=10)])
    assert best > 5 * max(fit("urbf").test, fit("ffm").test)


def test_narrow_curves_fail_and_wider_ones_do_not(fit):
    fit = partial(fit, "Can curves be too narrow?", "urbf", 30)
    assert fit().test > 0.3 > 30 * fit(urbf=1).test


def test_without_hidden_layers_urbf_draws_a_tartan_and_mrbf_the_spiral(fit):
    fit = partial(fit, "Is the hidden layer needed?", epochs=150)
    urbf = fit("urbf")
    assert_allclose(np.diff(np.diff(urbf.picture, axis=0)), 0, atol=1e-9)
    assert urbf.test > 2 * fit("mrbf").test


def test_too_high_a_scale_fits_the_points_and_nothing_else(fit):
    fit = partial(fit, "Can the scale be too high?", "ffm", 40)
    high = fit()
    assert high.test > 1 > 100 * high.training
    assert fit(ffm=2).test < 0.1


def test_turning_the_target_matters_to_urbf_and_little_to_the_others(fit):
    fit = partial(fit, "Does turning the target matter?", epochs=100)
    mlp, urbf, ffm = ([fit(m, angle=a).test for a in [45, 0]] for m in ["mlp", "urbf", "ffm"])
    assert urbf[0] > 5 * urbf[1]
    assert max(ffm) < min(2 * min(ffm), 0.25)
    assert min(mlp) > 0.5


def test_every_network_fails_beyond_the_data(fit):
    inside = abs(np.indices((64, 64)) / 64 - 0.5).max(0) < 0.3
    for method in ["mlp", "urbf", "ffm"]:
        run = fit("What happens beyond the data?", method, 25)
        error = (run.picture - run.y) ** 2
        assert error[~inside].mean() > 0.1 > 5 * error[inside].mean()


@pytest.mark.slow
def test_the_stored_length_scales_are_what_tuning_chooses():
    stored = json.loads(playground.TUNED.read_bytes())["noise 6"]
    for method, knob in playground.best_knobs(*playground.target("noise", cutoff=6)).items():
        stops = playground.KNOBS[method]  # training is chaotic, and neighbours can be close
        assert abs(stops.index(knob) - stops.index(stored[method])) <= 1
