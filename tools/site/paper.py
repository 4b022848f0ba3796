"""Keep titles and numbers the same in print as on the site."""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

GRADE = re.compile(r" \(((?:easy|medium|hard)[^()]*)\)$")


def adapt(app: Sphinx, tree: nodes.document, docname: str) -> None:
    """Take the inner brackets from exercises' titles, and give LaTeX the site's numbers."""
    for title in tree.findall(nodes.title):
        if {"exercise", "solution"} & set(title.parent["classes"]):
            for text in list(title.findall(nodes.Text)):
                text.parent.replace(text, nodes.Text(GRADE.sub(r"; \1", text)))
    if app.builder.format == "latex":
        for page in tree.findall(addnodes.start_of_file):
            _number_page(page, app)


def _number_page(page: nodes.Element, app: Sphinx) -> None:
    """LaTeX would number every page as a chapter, and its figures within it."""
    if page["docname"] in app.env.toc_secnumbers:
        page.insert(0, _latex(r"\setcounter{secnumdepth}{1}"))
        return
    page.insert(0, _latex(r"\setcounter{secnumdepth}{-1}"))
    numbers = app.env.toc_fignumbers.get(page["docname"], {}).get("figure", {})
    for figure in list(page.findall(nodes.figure)):
        if figure["ids"] and (number := numbers.get(figure["ids"][0])):
            command = _latex(rf"\renewcommand{{\thefigure}}{{{number[0]}}}")
            figure.parent.insert(figure.parent.index(figure), command)


def _latex(command: str) -> nodes.raw:
    return nodes.raw("", command, format="latex")
