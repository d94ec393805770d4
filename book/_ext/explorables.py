"""Load an explorable's scripts only on the pages that show it."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

SHARED_SCRIPTS = ["vendor/d3.min.js", "vendor/plot.umd.min.js", "explorables/core.js"]


def add_scripts(app: Sphinx, page: str, template: str, context: Any, tree: Any) -> None:
    raw = "".join(node.astext() for node in tree.findall(nodes.raw)) if tree else ""
    if names := sorted(set(re.findall(r'class="explorable [^>]*data-name="(\w+)"', raw))):
        app.add_css_file("explorables/explorables.css")
        for script in [*SHARED_SCRIPTS, *(f"explorables/{name}.js" for name in names)]:
            app.add_js_file(script, loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", add_scripts)
    return {"parallel_read_safe": True}
