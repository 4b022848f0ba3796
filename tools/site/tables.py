"""Let tables of prose become lists on a phone, where their columns would be a word wide."""

from bs4 import Tag

from . import add_class

PHONE_LINE = 60  # characters that a phone can set in columns, with some wrapping
PROSE = 25  # characters in a cell that make it prose, and not a number


def lay_out(page: Tag, name: str) -> None:
    """Mark the tables to stack, and give each of their cells its column's heading."""
    for table in page.select("table.table"):
        headings = [heading.get_text().strip() for heading in table.select("thead th")]
        rows = [row.select("td") for row in table.select("tbody tr")]
        widths = [max(len(cell.get_text()) for cell in cells) for cells in zip(*rows, strict=False)]
        if len(headings) < 3 or sum(widths) <= PHONE_LINE or max(widths) <= PROSE:
            continue
        add_class(table, "paper-map" if "/map-" in name else "stacked")
        for row in rows:
            for cell, heading in zip(row, headings, strict=False):
                cell["data-heading"] = heading
