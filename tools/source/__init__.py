"""The book's Markdown sources, read without Sphinx: their blocks, numbers and plain forms."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BOOK = ROOT / "book"


class SourceError(Exception):
    """A fault in a page, which its author can mend."""
