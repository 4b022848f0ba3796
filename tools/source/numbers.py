"""What each label of the book stands for, with the number that the site and the PDF give it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from . import SourceError
from .blocks import Block, split
from .pages import Page, read_pages

# Blocks whose bodies hold nothing that the book numbers.
_LEAVES = ("prose", "heading", "equation", "listing", "code-cell", "slide", "eval-rst")


@dataclass(frozen=True)
class Target:
    """A labelled block."""

    page: Page
    block: Block
    text: str  # how the book refers to it: "Theorem 13.1", "Fig. 13.2", "(13.1)" or a heading
    anchor: str  # of the block at the top level that it is, or lies in

    @property
    def name(self) -> str:
        """A statement's own title, without its source."""
        return self.block.title.partition(";")[0]


@cache
def read_numbers() -> dict[Block, str]:
    """Number the chapters, their sections, statements, figures, exercises and labelled equations.

    Each kind is counted within its chapter. Outside the chapters, headings have no numbers, and
    each other kind has one count through all the pages.
    """
    numbers = {}
    counts: Counter[tuple[int | None, str]] = Counter()
    for page in read_pages():
        if page.number:
            sections = [block for block in page.blocks if block.is_heading(2)]
            numbers[page.heading] = f"{page.number}."
            numbers |= {block: f"{page.number}.{n}." for n, block in enumerate(sections, 1)}
        for block, _ in _walk(page):
            if form := _form(block):
                counts[page.number, form] += 1
                chapter = f"{page.number}." if page.number else ""
                numbers[block] = form.format(f"{chapter}{counts[page.number, form]}")
    return numbers


@cache
def read_targets() -> dict[str, Target]:
    """Find what every label stands for."""
    return {
        label: Target(page, block, _words(block), anchor(holder))
        for page in read_pages()
        for block, holder in _walk(page)
        for label in block.labels
    }


def target(label: str) -> Target:
    """Find what one label stands for."""
    if label not in read_targets():
        raise SourceError(f"the book has no label {label!r}")
    return read_targets()[label]


def anchor(block: Block) -> str:
    """Name a block after the first label on it or in it. Without any, the name is empty."""
    return next((part.label for part in _within(block) if part.label), "")


@cache
def parts(block: Block) -> list[Block]:
    """Split a directive's body. Each call gives the same blocks, by which numbers are filed."""
    return split(block.body)


def _words(block: Block) -> str:
    return block.title if block.kind == "heading" else read_numbers().get(block, block.title)


def _walk(page: Page) -> Iterator[tuple[Block, Block]]:
    """Yield every block, the nested ones too, with the block at the top level that holds it."""
    for holder in page.blocks:
        yield from ((block, holder) for block in _within(holder))


def _within(block: Block) -> Iterator[Block]:
    yield block
    if block.kind not in _LEAVES:
        for part in parts(block):
            yield from _within(part)


def _form(block: Block) -> str | None:
    """Say how the number of such a block is written, if it has one."""
    if block.kind == "equation":
        return "({})"
    if block.figure or block.kind == "figure" or (block.kind == "moving" and block.label):
        return "Fig. {}"
    if block.kind == "exercise" or (block.kind.startswith("prf:") and block.kind != "prf:proof"):
        return f"{block.kind.removeprefix('prf:').capitalize()} {{}}"
    return None
