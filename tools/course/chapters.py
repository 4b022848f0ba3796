"""What the kit reads from a chapter's source: its title, objectives, sections and exercises."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..source.bibliography import NOTES
from ..source.pages import Page, read_pages
from . import ROOT

CLOSING_SECTIONS = ("Summary", NOTES, "Exercises", "Solutions")


@dataclass(frozen=True)
class Chapter:
    """A chapter, named as in its label ``chapter-<name>``."""

    name: str
    number: int
    source: Page
    title: str
    objectives: list[str]
    sections: list[str]
    exercises: dict[str, str]  # titles by label

    @property
    def path(self) -> Path:
        """The chapter's Markdown file."""
        return self.source.path

    @property
    def page(self) -> Path:
        """The chapter's place in the built site."""
        return self.path.relative_to(ROOT).with_suffix(".html")


@cache
def read_chapters() -> dict[str, Chapter]:
    """Read every chapter, in the order of the table of contents."""
    chapters = (_read(page, page.number) for page in read_pages() if page.number)
    return {chapter.name: chapter for chapter in chapters}


def _read(page: Page, number: int) -> Chapter:
    aims = "".join(block.body for block in page.blocks if block.title == "What you will learn")
    headings = [block.title for block in page.blocks if block.is_heading(2)]
    return Chapter(
        name=page.heading.label.removeprefix("chapter-"),
        number=number,
        source=page,
        title=page.heading.title,
        objectives=[" ".join(aim.split()) for aim in re.split(r"(?m)^- ", aims)[1:]],
        sections=[heading for heading in headings if heading not in CLOSING_SECTIONS],
        exercises={block.label: block.title for block in page.blocks if block.kind == "exercise"},
    )
