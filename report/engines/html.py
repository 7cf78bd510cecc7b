"""The same source as one web page, which holds its figures and fetches nothing."""

import json
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from ..latex import TEMPLATES
from . import pandoc
from .typst import as_svg


def web_page(text: str, name: str, folder: Path, pictures: Sequence[str]) -> bytes:
    """`text` is the LaTeX file `name`, and `pictures` are the PDF files in `folder` it may show."""
    embedded = {
        picture: f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
        for picture, svg in zip(pictures, as_svg(pictures, folder), strict=True)
    }
    (folder / "pictures.json").write_text(json.dumps(embedded))  # For html.lua.
    options = [f"--template={TEMPLATES / 'page.html'}", "--mathml", "--number-sections"]
    options += ["--shift-heading-level-by=1", "--toc", "--toc-depth=2"]
    return pandoc.convert(text, name, folder, "html", *options).encode()
