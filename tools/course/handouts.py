"""Pages for printing or editing, converted from Markdown by pandoc."""

import re
from pathlib import Path

from ..source.markdown import resolve
from . import BOOK, TEMPLATES, syllabus
from .downloads import LINK
from .system import run

_LOOK = {
    "geometry": "a4paper,margin=2.4cm",
    "fontsize": "11pt",
    "mainfont": "FreeSerif",
    "colorlinks": "true",
}


def convert(text: str, *paths: Path) -> None:
    """Write Markdown in the formats that the suffixes name. Its first heading is the title."""
    look = [f"--variable={name}:{value}" for name, value in _LOOK.items()]
    look.append(f"--include-in-header={TEMPLATES / 'links.tex'}")
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        options = "--shift-heading-level-by=-1", "--pdf-engine=xelatex", "--fail-if-warnings"
        link = (
            r"\\kitlink{\g<file>}{\g<words>}" if path.suffix == ".pdf" else r"[\g<words>](\g<file>)"
        )
        linked = LINK.sub(link, text)
        run("pandoc", "--from=markdown", *options, *look, "--output", path, text=linked)


def write_handout(name: str, folder: Path) -> None:
    """Write the page ``book/course/<name>.md`` as a PDF, and as a Word file to be adapted."""
    page = (BOOK / "course" / f"{name}.md").read_text(encoding="utf-8")
    text = re.sub(r"^\([\w-]+\)=\n", "", syllabus.fill(page, linked=True), flags=re.M)
    text = resolve(text, lambda words, target: f"*{words}*")
    convert(text, folder / f"{name}.pdf", folder / f"{name}.docx")
