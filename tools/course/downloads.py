"""Links to the kit's files, written ``{kit}`words <file>` `` and made relative to each reader."""

import re
from pathlib import Path

PLACEHOLDER = re.compile(r"^% generated: downloads$", re.M)
LINK = re.compile(r"\{kit\}`(?P<words>[^`<]+) <(?P<file>[^`>]+)>`")
FOLDER = "course"
# What each target of the Makefile makes, and its files under FOLDER.
KIT = {
    "syllabus": ("{ref}`course-syllabus`", ["syllabus.pdf", "syllabus.docx"]),
    "workshop": ("{ref}`course-workshop`", ["workshop.pdf", "workshop.docx"]),
    "slides": ("A deck for each lecture", ["slides/index.html", "slides.zip"]),
    "students": ("The chapters as notebooks, without solutions", ["notebooks.zip"]),
    "projects": ("{ref}`course-projects`", ["projects.pdf", "projects.docx"]),
    "pdf": ("The whole book", ["book.pdf"]),
}
_WORDS = {".pdf": "PDF", ".docx": "Word", ".html": "view", ".zip": "zip"}


def link(words: str, file: str) -> str:
    """Write a link to a file of the kit."""
    return f"{{kit}}`{words} <{file}>`"


def fill(page: str, linked: bool) -> str:
    """Replace the line ``% generated: downloads`` by a table, with links if the kit is at hand."""
    rows = [["Material", "Command", "Download"], ["---"] * 3]
    for target, (what, files) in KIT.items():
        links = (link(_WORDS[Path(file).suffix], file) for file in files)
        rows.append([what, f"`make {target}`", ", ".join(links)])
    table = "\n".join(f"| {' | '.join(row if linked else row[:2])} |" for row in rows)
    return PLACEHOLDER.sub(lambda _: table, page)
