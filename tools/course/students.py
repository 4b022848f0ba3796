"""Student notebooks: the chapters without solutions or outputs, with room for the answers."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ..source.blocks import Block
from ..source.cells import Copy, attach_stills
from ..source.numbers import parts
from ..source.pages import Page
from .chapters import read_chapters
from .system import fresh


def write_notebooks(folder: Path) -> None:
    """Write a notebook for each chapter. Each holds its own pictures."""
    fresh(folder)
    for chapter in read_chapters().values():
        notebook = attach_stills(StudentCopy(chapter.source).notebook())
        nbformat.write(notebook, folder / chapter.source.notebook.name)


class StudentCopy(Copy):
    """A chapter up to its solutions. All the copies lie in one folder."""

    def address(self, other: Page) -> str | None:
        """Name another chapter's copy."""
        return other.notebook.name if other.number else None

    def blocks(self) -> list[Block]:
        """Leave out the solutions."""
        return list(takewhile(lambda block: not block.is_heading(2, "Solutions"), super().blocks()))

    def cells(self, block: Block) -> Iterator[NotebookNode]:
        """Make the cells of one block."""
        return self._exercise(block) if block.kind == "exercise" else super().cells(block)

    def _exercise(self, exercise: Block) -> Iterator[NotebookNode]:
        """Follow the question with any code to start from, a cell for the answer, and the check."""
        question = list(parts(exercise))
        code: list[str] = []
        while question[-1].kind == "listing" and question[-1].title == "python":
            code.insert(0, question.pop().body)
        check = code.pop() if code and code[-1].startswith("spectral.exercises.check(") else None
        mark = {"exercise": exercise.label}
        yield new_markdown_cell(f"{self.heading(exercise)}\n\n{self.write(question)}")
        yield from (new_code_cell(given, metadata=mark) for given in code)
        if check:
            yield new_code_cell("", metadata=mark | {"tags": ["answer"]})
            # The second tag lets "Run All" go past a check that is not yet answered.
            yield new_code_cell(check, metadata=mark | {"tags": ["check", "raises-exception"]})
        else:
            yield new_markdown_cell("*Your answer:*", metadata=mark | {"tags": ["answer"]})
