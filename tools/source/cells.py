"""A page as a notebook in plain Markdown: what the reading copy and the student's copy share."""

import base64
import mimetypes
import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..moving.files import still
from .bibliography import references
from .blocks import Block
from .markdown import Writer
from .numbers import Target, anchor, read_numbers
from .pages import Page

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
FOOTER = (
    "***\n\nFrom *Bayesian Spectral Inference*. Text under CC BY 4.0, code under the MIT License."
)


class Copy:
    """Makes a page's notebook. A subclass says where the others lie, and sets the exercises.

    JupyterLab drops the anchors in a text, but can scroll to a cell. So every labelled block
    starts a cell, which has the label as its id.
    """

    def __init__(self, page: Page) -> None:
        self.page = page
        self.write = Writer(self._link, self._picture).write

    def address(self, other: Page) -> str | None:
        """Say where another page's notebook is, seen from this one, if there is one."""
        raise NotImplementedError

    def blocks(self) -> list[Block]:
        """Choose the blocks to show."""
        return [block for block in self.page.blocks if block.kind != "slide"]

    def cells(self, block: Block) -> Iterator[NotebookNode]:
        """Make the cells of one block."""
        if block.kind == "code-cell":
            yield code_cell(block)
        if text := self.write([block]):
            yield new_markdown_cell(text)

    def notebook(self) -> NotebookNode:
        """Make the notebook, without outputs. The sources that it cites are listed at its end."""
        cells: list[NotebookNode] = []
        ids = {}
        earlier = None
        for block in self.blocks():
            if earlier and _runs_on(earlier, block):
                cells[-1].source += f"\n\n{self.write([block])}"
            else:
                ids[len(cells)] = anchor(block)
                cells += self.cells(block)
            earlier = block
        cells += map(new_markdown_cell, filter(None, [self._references(), FOOTER]))
        for number, cell in enumerate(cells):
            cell.id = cell.metadata.pop("id", None) or ids.get(number) or f"cell-{number}"
        return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})

    def heading(self, exercise: Block) -> str:
        """Write an exercise's heading."""
        return f"### {read_numbers()[exercise]}: {exercise.title}"

    def _link(self, words: str, found: Target) -> str:
        file = "" if found.page is self.page else self.address(found.page)
        if file is None:
            quoted = f"“{words}”" if words == found.block.title else words
            return f"{quoted} on the book's site"
        is_whole_page = file and found.block is found.page.heading
        return (
            f"[{words}]({file})" if is_whole_page else f"[{words}]({file}#cell-id={found.anchor})"
        )

    def _picture(self, path: Path) -> str:
        """Put a diagram into its own address, since JupyterLab shows no attached SVG."""
        drawing = (self.page.path.parent / path).read_bytes()
        return f"data:{mimetypes.guess_type(path)[0]};base64,{base64.b64encode(drawing).decode()}"

    def _references(self) -> str:
        texts = (f"{block.body} {block.figure.get('caption', '')}" for block in self.blocks())
        entries = [Block("prose", body=entry) for entry in references(" ".join(texts))]
        return f"## References\n\n{self.write(entries)}" if entries else ""


def code_cell(block: Block) -> NotebookNode:
    """Make a code cell. Of its metadata only the tags mean anything outside the site."""
    tags = block.options.get("tags")
    return new_code_cell(block.body, metadata={"tags": tags} if tags else {})


def attach_stills(notebook: NotebookNode) -> NotebookNode:
    """Put the still of each moving figure into the cell that shows it. A new one takes a while."""
    for cell in notebook.cells:
        for name in re.findall(r"\]\(attachment:([\w-]+)\.png\)", cell.source):
            picture = base64.b64encode(still(name, "png").read_bytes()).decode()
            cell.attachments = {f"{name}.png": {"image/png": picture}}
    return notebook


def _runs_on(earlier: Block, block: Block) -> bool:
    """Tell whether a block belongs in the cell of the one before it."""
    is_text = block.kind in ("prose", "listing") and not block.label
    return is_text and earlier.kind in ("heading", "prose", "equation", "listing")
