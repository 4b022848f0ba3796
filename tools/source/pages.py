"""The book's pages, in the order of the table of contents."""

from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import yaml

from . import ROOT, SourceError
from .blocks import Block, split


@dataclass(frozen=True, eq=False)
class Page:
    """A Markdown file of the book. A chapter has a number, and the label ``chapter-<name>``."""

    path: Path
    blocks: list[Block]
    number: int | None

    @property
    def heading(self) -> Block:
        """The heading that gives the page its title."""
        return next(block for block in self.blocks if block.is_heading(1))

    @property
    def code(self) -> list[Block]:
        """The code cells. A page that has some is also a notebook."""
        return [block for block in self.blocks if block.kind == "code-cell"]

    @property
    def notebook(self) -> Path:
        """Where its reading copy is stored, if it has code."""
        return self.path.with_suffix(".ipynb")


@cache
def read_pages() -> list[Page]:
    """Read every page, and number the chapters straight through."""
    contents = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    listed = [entry["file"] for part in contents.get("parts", []) for entry in part["chapters"]]
    numbers = count(1)
    pages = []
    for name in [contents["root"], *listed]:
        path = (ROOT / name).with_suffix(".md")
        blocks = split(path.read_text(encoding="utf-8"))
        is_chapter = blocks[0].label.startswith("chapter-")
        pages.append(Page(path, blocks, next(numbers) if is_chapter else None))
    return pages


def page_at(path: Path) -> Page:
    """Find a page by the path of its source or its notebook."""
    for page in read_pages():
        if page.path == path.resolve().with_suffix(".md"):
            return page
    raise SourceError(f"{path} is not in _toc.yml")
