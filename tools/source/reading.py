"""The reading copy: the executed notebook beside a source, which JupyterLab and Binder open."""

from collections import defaultdict, deque
from collections.abc import Iterator
from os.path import relpath
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from .blocks import Block
from .cells import Copy
from .numbers import parts, target
from .pages import Page


class ReadingCopy(Copy):
    """The whole page. Each solution lies folded under its heading, with its code."""

    def address(self, other: Page) -> str | None:
        """Give the path to another page's reading copy."""
        path = Path(relpath(other.notebook, self.page.path.parent))
        return path.as_posix() if other.code else None

    def cells(self, block: Block) -> Iterator[NotebookNode]:
        """Make the cells of one block, and link questions and solutions both ways."""
        if block.kind == "exercise":
            onward = f"[Solution](#cell-id=solution-{block.label})"
            yield new_markdown_cell(
                f"{self.heading(block)}\n\n{self.write(parts(block))}\n\n{onward}"
            )
        elif block.kind == "solution":
            question = target(block.title)
            folded = {"id": f"solution-{block.title}", "jp-MarkdownHeadingCollapsed": True}
            back = f"[Back to the question](#cell-id={question.anchor})"
            yield new_markdown_cell(f"### Solution to {question.text}", metadata=folded)
            yield new_markdown_cell(f"{self.write(parts(block))}\n\n{back}")
        else:
            yield from super().cells(block)


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """List a notebook's code cells."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def read_stored(page: Page) -> NotebookNode:
    """Read a page's reading copy, which is empty if it has not been made."""
    if not page.notebook.exists():
        return nbformat.v4.new_notebook()
    return nbformat.read(page.notebook, 4)


def is_current(notebook: NotebookNode, stored: NotebookNode) -> bool:
    """Tell whether the stored notebook ran the same code, so that its outputs still hold."""
    return list(map(_work, code_cells(notebook))) == list(map(_work, code_cells(stored)))


def take_outputs(notebook: NotebookNode, stored: NotebookNode) -> NotebookNode:
    """Give each code cell the outputs of the stored cell with the same code, if there is one."""
    waiting: defaultdict[str, deque[NotebookNode]] = defaultdict(deque)
    for cell in code_cells(stored):
        waiting[cell.source.strip()].append(cell)
    for cell in code_cells(notebook):
        if twins := waiting[cell.source.strip()]:
            twin = twins.popleft()
            cell.update(outputs=twin.outputs, execution_count=twin.execution_count)
    return notebook


def stored_outputs(page: Page) -> dict[Block, list[NotebookNode]]:
    """Give the outputs of each of a page's code cells. A cell that has changed has none."""
    notebook = take_outputs(ReadingCopy(page).notebook(), read_stored(page))
    return {
        block: cell.outputs for block, cell in zip(page.code, code_cells(notebook), strict=True)
    }


def _work(cell: NotebookNode) -> tuple[str, bool]:
    """Give a cell's code, and whether it is left unrun."""
    return cell.source.strip(), "widget" in cell.metadata.get("tags", [])
