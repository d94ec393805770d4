"""The style that all diagrams share, and a pen that writes it as SVG. Lengths are in pixels."""

import html
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from urbf_tutorial.networks import METHODS

Point = tuple[float, float]

NARROW, WIDE = 340, 680  # a phone shows the one at full size, and a desktop the other
INK, MUTED, RULE, WASH = "#1f2328", "#5c636b", "#c9cdd2", "#f4f5f7"
MLP, URBF, MRBF, FOURIER = (METHODS[name].color for name in ["mlp", "urbf", "mrbf", "ffm"])
# A picture cannot load fonts. Those of each list are equally wide, and every system has one.
SANS = "Helvetica, Arial, Liberation Sans, sans-serif"
SERIF = "Times New Roman, Times, Liberation Serif, serif"


def gaussian(offset: float, width: float) -> float:
    return math.exp(-0.5 * (offset / width) ** 2)


def midpoints(count: int) -> list[float]:
    return [(k + 0.5) / count for k in range(count)]


def steps(count: int = 60) -> list[float]:
    return [i / count for i in range(count + 1)]


def signed(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")


class Pen:
    """Keyword arguments become attributes, with ``stroke_width`` for ``stroke-width``."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.parts: list[str] = []

    def add(self, tag: str, content: str = "", **style: object) -> None:
        self.parts.append(f"<{tag}{_attributes(style)}>{content}</{tag}>")

    @contextmanager
    def group(self, x: float = 0, y: float = 0, zoom: float = 1, **style: object) -> Iterator[None]:
        place = f"translate({x:g} {y:g})" + (f" scale({zoom})" if zoom != 1 else "")
        self.parts.append(f'<g transform="{place}"{_attributes(style)}>')
        yield
        self.parts.append("</g>")

    def line(self, points: Iterable[Point], stroke: str = RULE, **style: object) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.add("polyline", "", **{"points": path, "stroke": stroke, "fill": "none"} | style)

    def arrow(self, start: Point, end: Point, color: str = MUTED, **style: object) -> None:
        angle = math.atan2(start[1] - end[1], start[0] - end[0])
        left, right = (
            (end[0] + 6 * math.cos(angle + turn), end[1] + 6 * math.sin(angle + turn))
            for turn in [-0.45, 0.45]
        )
        self.line([start, end, left, end, right], color, **style)

    def dot(self, x: float, y: float, radius: float, fill: str, **style: object) -> None:
        self.add("circle", "", cx=x, cy=y, r=radius, fill=fill, **style)

    def box(self, corner: Point, width: float, height: float, fill: str, **style: object) -> None:
        self.add(
            "rect", "", x=corner[0], y=corner[1], width=width, height=height, fill=fill, **style
        )

    def text(self, x: float, y: float, words: str, anchor: str = "middle", **style: object) -> None:
        """Between dollars is maths, in which ``_`` lowers one character and ``^`` raises one."""
        pieces = html.escape(words, quote=False).split("$")
        content = "".join(_maths(piece) if i % 2 else piece for i, piece in enumerate(pieces))
        self.add("text", content, x=x, y=y, text_anchor=anchor, **style)

    def note(self, x: float, y: float, words: str, anchor: str = "middle") -> None:
        self.text(x, y, words, anchor, fill=MUTED, font_size=12)

    def heading(self, x: float, y: float, number: int, words: str, color: str) -> None:
        self.dot(x + 9, y - 4.5, 9, color)
        self.text(x + 9, y, str(number), fill="white", font_weight="bold", font_size=12)
        self.text(x + 25, y, words, "start", font_weight="bold")

    def svg(self) -> str:
        size: dict[str, object] = {"width": self.width, "height": self.height}
        look = {"font_family": SANS, "font_size": 13, "fill": INK}
        look |= {"stroke_linecap": "round", "stroke_linejoin": "round"}
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}"'
            f'{_attributes(size | look)}>\n<rect{_attributes(size)} rx="4" fill="white"/>'
        )
        return "\n".join([opening, *self.parts, "</svg>\n"])


def two_panels(width: int, height: int) -> tuple[Pen, Point]:
    """A pen for panels side by side, or stacked on a phone, and the second panel's corner."""
    if width == WIDE:
        return Pen(width, height), (NARROW, 0)
    return Pen(width, 2 * height), (0, height)


def _attributes(style: dict[str, object]) -> str:
    def written(value: object) -> str:
        return f"{round(value, 2) + 0:g}" if isinstance(value, float) else html.escape(str(value))

    return "".join(f' {key.replace("_", "-")}="{written(value)}"' for key, value in style.items())


def _maths(formula: str) -> str:
    spans, level = [], 0
    for mark, piece in re.findall(r"([_^]?)((?<=[_^]).|&\w+;|[^\W\d_]+|[^_^])", formula):
        target = {"_": 3, "^": -5, "": 0}[mark]
        style: dict[str, object] = {"dy": target - level} if target != level else {}
        if mark:
            style["font_size"] = "0.76em"
        if piece.isalpha():
            style["font_style"] = "italic"
        spans.append(f"<tspan{_attributes(style)}>{piece}</tspan>" if style else piece)
        level = target
    if level:  # a shift needs a character to act on, and this one has no width
        spans.append(f'<tspan dy="{-level}">&#8203;</tspan>')
    return f'<tspan font-family="{SERIF}" font-size="1.17em">{"".join(spans)}</tspan>'
