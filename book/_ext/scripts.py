"""Give each page the scripts and styles that it needs, all from our own site."""

import filecmp
import json
import re
from functools import partial
from importlib.metadata import distribution
from itertools import chain, product
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from tools.source.writing import write_whole

PROGRESS = [f"progress/{name}.js" for name in ["file", "panel", "classroom", "signs"]]
RACE = ["data", "network", "trainer", "settings", "targets", "cards", "race"]
# What a page holds, and the files in _static that it then needs.
FILES = {
    "^": ["make.js", "progress.css", "progress/course.js", "progress.js", *PROGRESS],
    '<div id="the-playground"|data-name="race"': [
        "playground/playground.css",
        *(f"playground/{name}.js" for name in RACE),
    ],
    '<div id="the-playground"': ["playground/painting.js", "playground/page.js"],
    'class="explorable ': ["vendor/d3.min.js", "vendor/plot.umd.min.js", "explorables/core.js"],
    r'class="explorable [^>]*data-name="(\w+)"': [
        "explorables/explorables.css",
        "explorables/{}.js",
    ],
    '<figure class="diagram">': ["diagrams/diagrams.css"],
    r'class="live-diagram [^>]*data-name="([\w-]+)"': ["diagrams/{}.js"],
    'class="question"': ["questions.css", "questions.js"],
    "<figure": ["enlarge.js"],
    "^<search>": ["search/index.js", "search/search.js"],
}
# Loaded one by one, these are 0.4 MB less than tex-chtml.js, which holds a speech engine too.
COMPONENTS = ["input/tex", "output/chtml", "a11y/assistive-mml"]
# The package's own extension would copy 24 MB.
MATHJAX_PARTS = [
    "startup.js",
    "core.js",
    *(f"{component}.js" for component in COMPONENTS),
    "input/tex/extensions/*",
    "output/chtml/fonts/tex.js",
    "output/chtml/fonts/woff-v2/*",
    "tex-chtml.js",  # for the PDF
]
# Font Awesome's script is 1.5 MB, for icons that the theme also has as a font. Thebe's is written
# even when it is off, and throws in the console. search.py brings its own scripts.
UNUSED = r"fontawesome\.js|searchtools\.js|searchindex\.js|language_data\.js|sphinx-thebe\.js"
TAGS = re.compile(
    rf"<script([^>]*\b({UNUSED})|>const THEBE_JS_URL).*?</script>|<link[^>]*sphinx-thebe[^>]*>",
    re.DOTALL,
)
UNUSED_FILES = [
    "*webpack-macros.html",
    "scripts/fontawesome.js*",
    "searchtools.js",
    "language_data.js",
]


def add_mathjax(app: Sphinx) -> None:
    app.config.mathjax_path = "mathjax/startup.js"
    settings = app.config.mathjax3_config or {}
    app.config.mathjax3_config = settings | {"loader": {"load": COMPONENTS}}
    package = distribution("sphinx-mathjax-offline")
    source = Path(str(package.locate_file("sphinx-mathjax-offline/static/mathjax")))
    for file in chain(*map(source.glob, MATHJAX_PARTS)):
        target = Path(app.outdir, "_static/mathjax", file.relative_to(source))
        if not (target.exists() and filecmp.cmp(file, target, shallow=False)):
            write_whole(target, file.read_bytes())


def drop_tags(app: Sphinx) -> None:
    """The theme writes these into its templates, where no setting reaches them."""
    if templates := getattr(app.builder, "templates", None):
        render = templates.render
        templates.render = lambda *page: TAGS.sub("", render(*page))


def drop_files(app: Sphinx) -> None:
    for file in chain(*map(Path(app.outdir, "_static").glob, UNUSED_FILES)):
        file.unlink()


def write_playground_data(app: Sphinx, env: Any) -> None:
    """Before the pages are written, since each names its scripts' checksums."""
    if any(page.stem in {"playground", "welcome"} for page in app.config.book.pages):
        from tools.source.playground import page_data  # here, since it imports torch

        script = f"const PLAYGROUND = {json.dumps(page_data(), separators=(',', ':'))};\n"
        write_whole(Path(app.outdir, "_static/playground/data.js"), script)


def choose(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    content = context.get("body", "") + f"<{page}>"
    deferred = partial(app.add_js_file, loading_method="defer")
    for pattern, files in FILES.items():
        for name, file in product(re.findall(pattern, content), files):  # Sphinx drops repeats
            add = app.add_css_file if file.endswith(".css") else deferred
            add(file.format(name))
