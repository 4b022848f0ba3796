"""What the kit reads from a chapter's source: its title, objectives, sections and exercises."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..source.bibliography import NOTES
from . import BOOK

# A fenced directive. Its closing fence is as long as its opening one, so it may hold shorter ones.
DIRECTIVE = re.compile(
    r"^(?P<fence>`{3,}|:{3,})\{(?P<kind>[\w:-]+)\} *(?P<title>[^\n]*)\n"
    r"(?P<options>(?::[\w-]+:[^\n]*\n)*)(?P<body>.*?)^(?P=fence)$",
    re.M | re.S,
)
CLOSING_SECTIONS = ("Summary", NOTES, "Exercises", "Solutions")


@dataclass(frozen=True)
class Chapter:
    """A chapter, named as in its label ``chapter-<name>``."""

    name: str
    path: Path
    title: str
    objectives: list[str]
    sections: list[str]
    exercises: dict[str, str]  # titles by label

    @property
    def page(self) -> Path:
        """The chapter's place in the built site."""
        return self.path.relative_to(BOOK.parent).with_suffix(".html")


def options(directive: re.Match[str]) -> dict[str, str]:
    """Read the ``:name: value`` lines of a directive."""
    return dict(re.findall(r"^:([\w-]+): *(.*)", directive["options"], re.M))


@cache
def read_chapters() -> dict[str, Chapter]:
    """Read every chapter, in the order of the table of contents."""
    listed = re.findall(r"file: (\S+)", (BOOK.parent / "_toc.yml").read_text(encoding="utf-8"))
    chapters = (_read((BOOK.parent / name).with_suffix(".md")) for name in listed)
    return {chapter.name: chapter for chapter in chapters if chapter}


def _read(path: Path) -> Chapter | None:
    text = path.read_text(encoding="utf-8")
    head = re.search(r"^\(chapter-([\w-]+)\)=\n+# (.+)", text, re.M)
    if not head:
        return None
    aims = re.search(r"will learn:?\n(?::.*\n)*\n?((?:[- ] .*\n)+)", text)
    headings = re.findall(r"^## (.+)", DIRECTIVE.sub("", text), re.M)
    return Chapter(
        name=head[1],
        path=path,
        title=head[2],
        objectives=[" ".join(aim.split()) for aim in re.split(r"(?m)^- ", aims[1])[1:]]
        if aims
        else [],
        sections=[heading for heading in headings if heading not in CLOSING_SECTIONS],
        exercises={
            options(found)["label"]: found["title"]
            for found in DIRECTIVE.finditer(text)
            if found["kind"] == "exercise"
        },
    )
