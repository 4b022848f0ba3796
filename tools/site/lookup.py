"""End a chapter's notes with links to its calls, its sources, and the maps and errata."""

import re

from bs4 import Tag
from sphinx.application import Sphinx

from . import element, library


def add_links(page: Tag, app: Sphinx, docname: str) -> None:
    """Add the links before a chapter's exercises, or at its end if it has none."""
    if docname not in app.env.toc_secnumbers:
        return

    def link(appendix: str, text: str) -> str:
        target = app.builder.get_relative_uri(docname, f"book/appendices/{appendix}")
        return f'<a href="{target}">{text}</a>'

    rows = {
        "Library": [*_calls(page, app, docname), link("api", "API reference")],
        "Sources": [link("bibliography", "Bibliography")],
    }
    for paper in sorted(set(re.findall(r"\b[Pp]aper\s([12])\b", page.get_text()))):
        rows[f"Paper {paper}"] = [link(f"map-{paper}", "Map"), link(f"errata-{paper}", "Errata")]
    terms = "".join(f"<dt>{term}</dt><dd>{' '.join(links)}</dd>" for term, links in rows.items())
    block = element(f'<nav class="look-up" aria-label="Look up"><dl>{terms}</dl></nav>')
    if exercises := page.select_one("section#exercises"):
        exercises.insert_before(block)
    else:
        page.select("section")[0].append(block)


def _calls(page: Tag, app: Sphinx, docname: str) -> list[str]:
    """Link the library's functions and classes that the chapter's cells use."""
    entries = library.documented(app)
    code = "\n".join(cell.get_text() for cell in page.select(".cell_input"))
    used = set(re.findall(r"\bspectral\.([\w.]+)", code))
    for package, names in re.findall(r"from spectral\.?([\w.]*) import (.+)", code):
        for name in names.split(", "):
            uses = re.findall(rf"(?<![\w.]){re.escape(name)}(?:\.\w+)?", code)
            used |= {f"{package}.{use}".lstrip(".") for use in uses}
    return [
        f'<a class="api" href="{library.address(app, docname, entry)}"><code>{name}</code></a>'
        for name in sorted(used, key=str.lower)
        if (entry := entries.get(f"spectral.{name}")) and entry.objtype != "module"
    ]
