"""A chapter shows a diagram as a Markdown image with a title, above a caption in italics."""

import base64
import re

from tools.contents import ROOT

FOLDER = ROOT / "book/_static/diagrams"
DIAGRAM = re.compile(
    r'^!\[(?P<alt>[^\]]+)\]\(_static/diagrams/(?P<name>[\w-]+)\.svg "(?P<title>[^"]+)"\)\n\n'
    r"\*(?P<caption>.+)\*$",
    re.MULTILINE,
)
TYPES = {"svg": "image/svg+xml", "png": "image/png"}


def data_address(name: str, suffix: str) -> str:
    content = base64.b64encode((FOLDER / f"{name}.{suffix}").read_bytes()).decode()
    return f"data:{TYPES[suffix]};base64,{content}"


def embed_diagrams(text: str) -> str:
    """Put each picture into the text, as a PNG, since Colab shows neither SVG nor attachments."""
    return DIAGRAM.sub(
        lambda found: (
            f"![{found['alt']}]({data_address(found['name'], 'png')})\n\n*{found['caption']}*"
        ),
        text,
    )
