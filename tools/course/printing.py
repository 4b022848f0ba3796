"""How the book is set on paper: the part of the Sphinx extension that serves the LaTeX builder."""

import re
from itertools import count, product
from typing import Any

from bs4 import BeautifulSoup
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config

from . import TEMPLATES

LINE = 90  # characters across a table


def configure(app: Sphinx, config: Config) -> None:
    """Choose the class, the fonts and the boxes, after Jupyter Book has made its own choice."""
    # Jupyter Book's class loads a gigabyte of fonts and drawing packages that we do not use.
    config.latex_theme = "manual"
    config.latex_documents = [
        (config.root_doc, "book.tex", config.html_title, config.author, "manual")
    ]
    config.latex_domain_indices = False
    config.latex_table_style = ["booktabs"]
    config.jblatex_load_imgconverter = False
    # As plain text, a wide DataFrame would be cut into strips.
    config.nb_mime_priority_overrides = [
        *config.nb_mime_priority_overrides,
        ("latex", "text/html", 1),
    ]
    config.latex_elements = {
        "papersize": "a4paper",
        "pointsize": "11pt",
        "extraclassoptions": "oneside,openany",
        "babel": r"\usepackage{babel}",
        "fontpkg": _read("fonts.tex"),
        "preamble": _read("preamble.tex") + _read("links.tex"),
        # A figure stays by its cell. Afloat, it can fall off a page that also holds a long table.
        "figure_align": "H",
        "fncychap": "",
        "fvset": r"\fvset{fontsize=\footnotesize}",
        "tableofcontents": r"\sphinxtableofcontents\chapter*{Preface}\markboth{}{Preface}",
        "makeindex": "",
        "printindex": "",
    }


def _read(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def adapt(app: Sphinx, book: nodes.document, docname: str) -> None:
    """Mend what the LaTeX writer would set badly."""
    if app.builder.format != "latex":
        return
    # sphinx-proof finds a chapter by its title's text, which a curled apostrophe changes.
    for section in book.findall(nodes.section):
        title = app.env.titles.get(section.get("docname"))
        if title is not None and title.astext() == section[0].astext():
            section["names"].append(title.astext().lower())
    for box in book.findall(nodes.admonition):
        if box["classes"][:2] == ["proof", "proof"]:
            _head_proof(box)
    for reference in list(book.findall(addnodes.number_reference)):
        _link_exercise(reference, app.env)
    for picture in book.findall(nodes.image):
        if picture["uri"].endswith(".png"):
            picture.setdefault("width", "85%")
    for raw in list(book.findall(nodes.raw)):
        if raw["format"] == "html" and "<table" in raw.astext():
            raw.replace_self(_read_table(raw.astext()))
    for table in list(book.findall(nodes.table)):
        _share_width(table)


def _head_proof(box: nodes.Element) -> None:
    """Move the word "Proof" to the box's title bar, which would be empty."""
    first = next(box.findall(nodes.Text))
    first.parent.replace(first, nodes.Text(first.removeprefix("Proof. ")))
    box.insert(0, nodes.title("", "Proof"))


def _link_exercise(reference: nodes.Element, env: Any) -> None:
    """Point at an exercise in another chapter by the label that sphinx-exercise gives it."""
    page, _, label = reference.get("refuri", "").lstrip("%").partition("#")
    if number := env.toc_fignumbers.get(page, {}).get("exercise", {}).get(label):
        link = rf"\hyperref[exercise:{label}]{{Exercise {'.'.join(map(str, number))}}}"
        reference.replace_self(nodes.raw("", link, format="latex"))


def _read_table(html: str) -> list[nodes.Element]:
    """Rebuild a cell's HTML table. A cell that spans others is written in the first of them."""
    rows = BeautifulSoup(html, "html.parser").select("tr")
    title = []
    if len(rows[0].select("th, td")) == 1:
        title.append(nodes.paragraph("", "", nodes.strong("", rows.pop(0).get_text())))
    grid: dict[tuple[int, int], str] = {}
    for i, row in enumerate(rows):
        for cell in row.select("th, td"):
            j = next(j for j in count() if (i, j) not in grid)
            spans = (range(int(str(cell.get(name, "1")))) for name in ("rowspan", "colspan"))
            grid |= {(i + down, j + right): "" for down, right in product(*spans)}
            grid[i, j] = cell.get_text()
    width = 1 + max(j for _, j in grid)
    head, body = nodes.thead(), nodes.tbody()
    for i, row in enumerate(rows):
        texts = (nodes.paragraph("", grid.get((i, j), "")) for j in range(width))
        part = head if row.find_parent("thead") else body
        part.append(nodes.row("", *(nodes.entry("", text) for text in texts)))
    columns = [nodes.colspec(colwidth=1) for _ in range(width)]
    group = nodes.tgroup("", *columns, *filter(len, [head, body]), cols=width)
    return [*title, nodes.table("", group)]


def _share_width(table: nodes.Element) -> None:
    """Let a table run over pages, and wrap its columns if they are too wide together."""
    rows = [[cell.astext() for cell in row.children] for row in table.findall(nodes.row)]
    columns = [
        [re.sub(r"\\[a-zA-Z]+|[{}^]", "", cell) for cell in cells]
        for cells in zip(*rows, strict=False)
    ]
    longest = [max(map(len, column)) + 2 for column in columns]
    if len(rows) > 12 or sum(longest) > LINE:
        table["classes"].append("longtable")
    layout = "l" * len(columns)
    if sum(longest) > LINE:
        # Each column gets its longest word, and the rest goes where the text is longest.
        words = [max(map(len, re.split(r"[\s_./]", " ".join(column)))) + 2 for column in columns]
        wanted = [max(full - word, 0) ** 0.7 for full, word in zip(longest, words, strict=True)]
        spare = max(LINE - sum(words), 10) / sum(wanted)
        widths = [round(word + spare * more) for word, more in zip(words, wanted, strict=True)]
        layout = "".join(
            rf">{{\raggedright\arraybackslash}}\X{{{w}}}{{{sum(widths)}}}" for w in widths
        )
    table.parent.insert(table.parent.index(table), addnodes.tabular_col_spec(spec=layout))
