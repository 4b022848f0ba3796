"""Pages for printing or editing, converted from Markdown by pandoc."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..source.bibliography import unlink
from ..source.markdown import ROLE
from . import BOOK, syllabus
from .site import Target
from .system import run

_LOOK = {"geometry": "a4paper,margin=2.4cm", "fontsize": "11pt", "mainfont": "FreeSerif"}


def convert(text: str, *paths: Path) -> None:
    """Write Markdown in the formats that the suffixes name. Its first heading is the title."""
    look = [f"--variable={name}:{value}" for name, value in _LOOK.items()]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        options = "--shift-heading-level-by=-1", "--pdf-engine=xelatex", "--fail-if-warnings"
        run("pandoc", "--from=markdown", *options, *look, "--output", path, text=text)


def write_handout(name: str, targets: Mapping[str, Target], folder: Path) -> None:
    """Write the page ``book/course/<name>.md`` as a PDF, and as a Word file to be adapted."""
    text = syllabus.fill((BOOK / "course" / f"{name}.md").read_text(encoding="utf-8"))
    text = re.sub(r"^\([\w-]+\)=\n", "", text, flags=re.M)
    text = ROLE.sub(lambda role: role["words"] or f"*{targets[role['label']].text}*", text)
    convert(unlink(text), folder / f"{name}.pdf", folder / f"{name}.docx")
