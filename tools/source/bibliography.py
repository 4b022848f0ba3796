"""The bibliography's entries, for material that leaves the site and cannot link to them."""

import re
from functools import cache

from . import BOOK

CITATION = re.compile(r"\[(?P<words>[^\[\]]+)\]\((?P<label>ref-[^)]+)\)")
NOTES = "Notes and further reading"


@cache
def read_entries() -> dict[str, str]:
    """Read each entry's Markdown by its label, in the bibliography's order."""
    text = (BOOK / "appendices" / "bibliography.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^\((ref-\S+)\)=\n(.+(?:\n.+)*)", text, re.M))


def unlink(text: str) -> str:
    """Leave only the words of each citation."""
    return CITATION.sub(r"\g<words>", text)


def references(text: str) -> list[str]:
    """Give the entries that a text cites, by author. An unknown label raises a KeyError."""
    labels = sorted({citation["label"] for citation in CITATION.finditer(text)})
    return [unlink(read_entries()[label]) for label in labels]
