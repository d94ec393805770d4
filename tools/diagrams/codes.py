"""How curves, bumps and waves each turn an input into a code."""

import math
import random
from itertools import product

from tools.diagrams.pen import (
    FOURIER,
    INK,
    MRBF,
    MUTED,
    RULE,
    URBF,
    Pen,
    Point,
    gaussian,
    midpoints,
    signed,
    steps,
    two_panels,
)

K = 8
CENTERS = midpoints(K)
STIMULUS = 0.6
FREQUENCIES = [(1.1, 0.35), (-0.9, 1.7), (2.1, -2.0)]
INPUT = (0.62, 0.4)


def population(width: int) -> Pen:
    pen, second = two_panels(width, 236)
    responses = [gaussian(STIMULUS - center, 1 / K) for center in CENTERS]

    def at(x: float, response: float, down: float = 0) -> Point:
        return 30 + 292 * x, 176 - 112 * response + down

    def axes() -> None:
        pen.line([at(0, 1), at(0, 0), at(1, 0)], MUTED)
        for response in [0, 1]:
            pen.note(*at(-0.035, response, 4), str(response))

    pen.heading(12, 26, 1, "One stimulus meets $K$ tuning curves", URBF)
    for center, response in zip(CENTERS, responses, strict=True):
        bell = [at(x, gaussian(x - center, 1 / K)) for x in steps(90)]
        pen.line([at(0, 0), *bell, at(1, 0)], "none", fill=URBF, opacity=0.13 * response)
        pen.line(bell, URBF, stroke_width=1 + response, opacity=0.35 + 0.65 * response)
        pen.line([at(center, 0), at(center, 0, 4)], MUTED)
    axes()
    pen.line([at(STIMULUS, 1.06), at(STIMULUS, 0, 8)], INK, stroke_width=1.5)
    for response in responses:
        pen.dot(*at(STIMULUS, response), 4, URBF, stroke="white")
    pen.text(*at(STIMULUS, 0, 24), "stimulus $x$")
    marked, level = CENTERS[1], gaussian(1, 1)
    pen.line([at(x, gaussian(x - marked, 1 / K)) for x in steps(90)[:48]], INK, stroke_width=1.4)
    pen.line([at(marked, 1), at(marked, 0)], INK, stroke_dasharray="2 3")
    pen.text(*at(marked, 0, 24), "centre $c_k$")
    pen.arrow(at(marked, level), at(marked + 1 / K, level), INK)
    pen.text(*at(marked + 0.35 / K, level, 13), "$σ$", font_size=14)
    left, right = CENTERS[-2:]
    pen.line([at(left, 1, -4), at(left, 1, -8), at(right, 1, -8), at(right, 1, -4)], INK)
    pen.text(*at((left + right) / 2, 1, -14), "spacing Δ")
    pen.note(176, 224, "Each dot is one neuron's response to $x$.")

    with pen.group(*second):
        pen.heading(12, 26, 2, "Their $K$ responses are its code", URBF)
        for k, (center, response) in enumerate(zip(CENTERS, responses, strict=True), 1):
            x, y = at(center, response)
            pen.box((x - 13, y), 26, 112 * response, URBF, opacity=0.2 + 0.5 * response)
            pen.text(x, y - 9, f"$g_{k}$")
            pen.box((x - 17, 184), 34, 23, URBF, fill_opacity=0.45 * response, stroke=RULE, rx=3)
            pen.text(x, 200, signed(response), font_size=12)
        axes()
        for center, response in zip(CENTERS, responses, strict=True):
            pen.dot(*at(center, response), 4, URBF, stroke="white")
        pen.note(176, 224, "The bump stands where the stimulus is.")
    return pen


def counting(width: int) -> Pen:
    pen, second = two_panels(width, 288)
    side, chosen = 184, (CENTERS[5], CENTERS[4])

    def at(x1: float, x2: float) -> Point:
        return 46 + side * x1, 228 - side * x2

    def panel(title: str, color: str, counts: dict[int, int], moral: str) -> None:
        pen.text(16, 26, title, "start", font_weight="bold")
        pen.box(at(0, 1), side, side, "none", stroke=MUTED)
        pen.dot(*at(*chosen), 4.5, INK, stroke="white", stroke_width=1.5)
        pen.text(*at(1.06, -0.08), "$x_1$")
        pen.text(*at(-0.185, 0.96), "$x_2$")
        pen.text(286, 56, "kernels", font_weight="bold")
        for row, (inputs, count) in enumerate(counts.items()):
            pen.note(286, 88 + 52 * row, f"$D$ = {inputs}")
            pen.text(
                286, 108 + 52 * row, f"{count:,}", fill=color, font_size=17, font_weight="bold"
            )
        pen.note(138, 274, moral)

    for center in CENTERS:
        bell = [(x, -0.02 - 0.11 * gaussian(x - center, 0.45 / K)) for x in steps(120)]
        bell = [(x, height) for x, height in bell if abs(x - center) < 1.4 / K]
        for d in range(2):
            on, half = center == chosen[d], 0.42 / K
            left, right = center - half, center + half
            stripe = [(left, 0.0), (right, 0.0), (right, 1.0), (left, 1.0)]
            band, curve = ([at(*(p[::-1] if d else p)) for p in shape] for shape in [stripe, bell])
            pen.line(band, "none", fill=URBF, opacity=0.5 if on else 0.07)
            pen.line(curve, URBF, stroke_width=2 if on else 1, opacity=1 if on else 0.55)
    counts = {inputs: K * inputs for inputs in [2, 3, 6]}
    panel("U-RBF: $K·D$ curves, along the axes", URBF, counts, "Two stripes cross at the input.")

    with pen.group(*second):
        for center_pair in product(CENTERS, repeat=2):
            for radius in [10.5, 7.5, 4.5]:
                pen.dot(
                    *at(*center_pair), radius, MRBF, opacity=0.5 if center_pair == chosen else 0.1
                )
        counts = {inputs: K**inputs for inputs in counts}
        panel("M-RBF: $K^D$ bumps, filling the space", MRBF, counts, "One bump lies on the input.")
    return pen


def fourier(width: int) -> Pen:
    pen, second = two_panels(width, 292)

    def at(b1: float, b2: float) -> Point:
        return 170 + 36 * b1, 150 - 36 * b2

    pen.heading(12, 26, 1, "Draw $m$ random frequencies, once", FOURIER)
    scale, draws = 1.45, random.Random(3)
    for multiple in [2, 1.5, 1, 0.5]:
        pen.dot(*at(0, 0), 36 * scale * multiple, FOURIER, opacity=0.05)
    for _ in range(45):
        b = draws.gauss(0, scale), draws.gauss(0, scale)
        if math.hypot(*b) < 2 * scale:
            pen.dot(*at(*b), 1.8, FOURIER, opacity=0.35)
    pen.line([at(-3.4, 0), at(3.4, 0)])
    pen.line([at(0, -3), at(0, 3)])
    pen.dot(*at(0, 0), 36 * scale, "none", stroke=MUTED, stroke_dasharray="2 4")
    pen.arrow(at(0, 0), at(-0.8 * scale, -0.6 * scale), INK)
    pen.text(*at(-1.25, -1.25), "scale $s$", "end")
    for j, (b1, b2) in enumerate(FREQUENCIES, 1):
        pen.arrow(at(0, 0), at(b1, b2), FOURIER, stroke_width=2.2)
        beyond = 1 + 0.4 / math.hypot(b1, b2) + (0.25 if j == 1 else 0)
        pen.text(*at(beyond * b1, beyond * b2 - 0.1), f"$b_{j}$", font_size=15)
    pen.note(170, 278, "The longer the arrow, the faster the wave.")

    with pen.group(*second):
        pen.heading(12, 26, 2, "Each gives a cosine and a sine of $x$", FOURIER)
        for x, name in [
            (70, "wave over the inputs"),
            (180, "angle 2π $b_j·x$"),
            (280, "code $γ(x)$"),
        ]:
            pen.note(x, 52, name)
        for j, frequency in enumerate(FREQUENCIES, 1):
            with pen.group(0, 26 + 67 * j):
                _wave(pen, j, frequency)
        pen.note(170, 278, "$D$ inputs become 2$m$ numbers.")
    return pen


def _wave(pen: Pen, j: int, b: Point) -> None:
    """One row: the plane wave, its angle at the input, and the two numbers that this gives."""
    shades = "".join(
        f'<stop offset="{t:.2f}" stop-color="{FOURIER}" '
        f'stop-opacity="{0.4 + 0.38 * math.cos(2 * math.pi * t):.2f}"/>'
        for t in steps(10)
    )
    side, (x, y) = 58, (42, 29)
    period = side / math.hypot(*b) ** 2
    span = {"x1": x, "y1": y, "x2": x + period * b[0], "y2": y - period * b[1]}
    repeat = {"gradientUnits": "userSpaceOnUse", "spreadMethod": "repeat"}
    pen.add("linearGradient", shades, id=f"wave{j}", **repeat, **span)
    pen.box((x, y - side), side, side, f"url(#wave{j})", rx=3)
    pen.text(24, 4, f"$b_{j}$", font_size=14)
    pen.dot(x + side * INPUT[0], y - side * INPUT[1], 4, INK, stroke="white", stroke_width=1.5)

    angle = 2 * math.pi * (b[0] * INPUT[0] + b[1] * INPUT[1]) % (2 * math.pi)
    cosine, sine = math.cos(angle), math.sin(angle)
    pen.arrow((112, 0), (142, 0))
    with pen.group(180, 0):
        sector = [(12 * math.cos(t * angle), -12 * math.sin(t * angle)) for t in steps(24)]
        pen.line([(0, 0), *sector], "none", fill=FOURIER, opacity=0.25)
        pen.dot(0, 0, 26, "none", stroke=RULE, stroke_width=1.3)
        pen.line([(0, 0), (26, 0)])
        pen.line([(0, 0), (26 * cosine, -26 * sine)], FOURIER, stroke_width=2)
        pen.dot(26 * cosine, -26 * sine, 4, INK, stroke="white", stroke_width=1.5)
    pen.arrow((214, 0), (236, 0))
    for top, name, value in [(-26, "cos", cosine), (2, "sin", sine)]:
        pen.box((244, top), 78, 24, FOURIER, fill_opacity=0.2 + 0.18 * value, stroke=RULE, rx=3)
        pen.text(251, top + 16.5, name, "start", font_size=12)
        pen.text(315, top + 16.5, signed(value), "end")
