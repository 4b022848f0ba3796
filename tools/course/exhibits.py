"""What a slide shows beside its points: a figure, a statement, an equation or a cell."""

import base64
import re
import shutil
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path

from bs4 import BeautifulSoup
from nbformat import NotebookNode

from ..moving.files import markup
from ..source.blocks import Block
from ..source.markdown import Writer
from ..source.numbers import Target, parts
from ..source.pages import Page
from ..source.reading import stored_outputs
from . import CourseError
from .markup import html, inline, printed, python


@dataclass(frozen=True)
class Exhibit:
    """Some HTML, and the kind by which the style sheet lays it out."""

    kind: str
    html: str


def exhibit(shown: Target, assets: Path, with_code: bool = True) -> Exhibit:
    """Write a labelled block as HTML. Its picture, if it has one, goes into the folder `assets`."""
    block = shown.block
    if block.kind == "moving":
        # It has its own legend and reading, and its controls take the caption's room.
        return _figure("motion", markup(block.title), shown, caption="")
    if block.kind == "figure":
        file = Path(shutil.copy(shown.page.path.parent / block.title, assets))
        return _figure("diagram", _image(file, block.options["alt"]), shown, block.body)
    if block.figure:
        return _plot(shown, assets)
    if block.kind == "code-cell":
        outputs = "".join(map(_output, _stored(shown.page)[block]))
        return Exhibit("cell", python(block.body) + outputs if with_code else outputs)
    if block.kind == "equation":
        tex = block.body.rstrip(".,;")  # it no longer ends a clause
        return Exhibit("equation", html(rf"$${tex} \tag{{{shown.text.strip('()')}}}$$"))
    return _statement(shown)


@cache
def _stored(page: Page) -> dict[Block, list[NotebookNode]]:
    return stored_outputs(page)


def _plot(shown: Target, assets: Path) -> Exhibit:
    block = shown.block
    outputs = (output.get("data", {}) for output in _stored(shown.page)[block])
    picture = next((data["image/png"] for data in outputs if "image/png" in data), None)
    if picture is None:
        source = shown.page.path.name
        raise CourseError(f"{block.label} has no stored picture: run `make notebooks` for {source}")
    file = assets / f"{block.label}.png"
    file.write_bytes(base64.b64decode(picture))
    image = _image(file, block.options["mystnb"]["image"]["alt"])
    return _figure("plot", image, shown, block.figure["caption"])


def _image(file: Path, alt: str) -> str:
    return f'<img src="{file.parent.name}/{file.name}" alt="{escape(alt)}">'


def _figure(kind: str, picture: str, shown: Target, caption: str) -> Exhibit:
    words = f"<figcaption><b>{shown.text}</b> {inline(caption)}</figcaption>"
    return Exhibit(kind, f"<figure>{picture}{words}</figure>")


def _output(output: NotebookNode) -> str:
    data = output.get("data", {"text/plain": output.get("text", "")})
    if "text/html" not in data:
        return printed(data["text/plain"])
    table = BeautifulSoup(data["text/html"], "html.parser")
    for style in table.select("style"):
        style.decompose()
    return f'<div class="output">{table}</div>'


def _statement(shown: Target) -> Exhibit:
    """Write a statement or an exercise whole, but for an exercise's check."""
    title = re.sub(r" \((easy|medium|hard)\)$", r"; \1", shown.block.title)
    name, _, source = title.partition("; ")
    blocks = [part for part in parts(shown.block) if "exercises.check" not in part.body]
    heading = f"<b>{shown.text}</b> {inline(name)} <small>{inline(source)}</small>"
    body = html(Writer(_named).write(blocks))
    return Exhibit(
        f"statement {shown.block.kind.removeprefix('prf:')}", f"<h3>{heading}</h3>{body}"
    )


def _named(words: str, cited: Target) -> str:
    """Add a statement's name, since an audience cannot turn back to see what it was."""
    if cited.block.kind.startswith("prf:") and cited.name and words == cited.text:
        return f'{words} <span class="reminder">“{cited.name}”</span>'
    return words
