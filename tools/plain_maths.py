"""Write a short formula as plain text, for places where nothing typesets it."""

import re

from docutils.utils.math import tex2unichar

SYMBOLS = {
    **tex2unichar.mathalpha,
    **tex2unichar.mathbin,
    **tex2unichar.mathop,
    **tex2unichar.mathord,
    **tex2unichar.mathrel,
    **tex2unichar.mathopen,
    **tex2unichar.mathclose,
    **{name: f" {name} " for name in ["cos", "sin", "tanh", "exp", "ln", "log", "max", "min"]},
    **{"dots": "…", "top": "T", "lvert": "|", "rvert": "|", "%": "%", "|": "‖"},
    **dict.fromkeys([",", ";", " ", "quad"], " "),
}
ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304"}
SMALL = {
    "^": dict(zip("0123456789+-DKT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᴰᴷᵀ", strict=True)),
    "_": dict(zip("0123456789ijklmnpt", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₗₘₙₚₜ", strict=True)),
}
TOKEN = re.compile(r"\\[a-zA-Z]+|\\?.", re.DOTALL)


def plain_maths(tex: str) -> str:
    r"""``\(\frac{1}{2\pi s^2}\)`` becomes ``1/(2π s²)``. Commands that only style are dropped."""
    text = " ".join(_group(TOKEN.findall(tex)[::-1]).split())
    return re.sub(r"(?<=\() | (?=[(),])(?<=[a-z]{3} )", "", text)


def _group(tokens: list[str]) -> str:
    """Read up to the closing brace. The next token is the last of the list."""
    text = ""
    while tokens and tokens[-1] != "}":
        text += _item(tokens)
    del tokens[-1:]
    return text


def _argument(tokens: list[str]) -> str:
    while tokens and tokens[-1].isspace():
        tokens.pop()
    return _item(tokens).strip() if tokens else ""


def _bracketed(text: str) -> str:
    return text if len(text) < 2 or text.isdigit() else f"({text})"


def _item(tokens: list[str]) -> str:
    token = tokens.pop()
    if token == "{":
        return _group(tokens)
    if token in SMALL:
        script = _argument(tokens)
        if set(script) <= set(SMALL[token]):
            return "".join(SMALL[token][letter] for letter in script)
        return token + _bracketed(script)
    if not token.startswith("\\"):
        return token
    name = token[1:]
    if name.endswith("frac"):
        return f"{_bracketed(_argument(tokens))}/{_bracketed(_argument(tokens))}"
    if name == "sqrt":
        return f"√{_bracketed(_argument(tokens))}"
    if name in ACCENTS:
        return _argument(tokens) + ACCENTS[name]
    return str(SYMBOLS.get(name, ""))
