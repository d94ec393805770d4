"""Hand the data of an ``explorable`` cell to its script. This runs in the chapter's kernel."""

import html
import json
from typing import Any

import numpy as np
from IPython.display import HTML
from matplotlib.markers import MarkerStyle

from urbf_tutorial.networks import Method


def embed(name: str, **data: Any) -> HTML:
    """The element that ``_static/explorables/NAME.js`` fills. It stays hidden with no scripts."""
    text = json.dumps(data, default=_plain, separators=(",", ":"), allow_nan=False)
    text = text.replace("<", "\\u003c")
    return HTML(
        f'<div class="explorable screen-only" data-name="{html.escape(name)}" hidden>'
        f'<script type="application/json">{text}</script></div>'
    )


def _plain(value: Any) -> Any:
    if isinstance(value, Method):
        marker = MarkerStyle(value.marker).scaled(100)  # at its own size a circle would be coarse
        (outline,) = marker.get_path().to_polygons(marker.get_transform())
        look = {"label": value.label, "color": value.color, "outline": np.divide(outline, 100)}
        return {"name": value.name, **look}
    six_digits = np.vectorize(lambda number: float(f"{number:.6g}"))
    return six_digits(np.asarray(value, dtype=float)).tolist()
