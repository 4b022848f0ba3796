"""Student notebooks: the chapters without solutions or outputs, in plain Markdown."""

import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..source.bibliography import references, unlink
from . import CourseError
from .chapters import DIRECTIVE, Chapter, options, read_chapters
from .site import Target
from .system import fresh

ROLE = re.compile(r"\{(?:ref|numref|prf:ref|eq)\}`(?:(?P<words>[^`<]+?)\s*<)?(?P<label>[^`<>]+)>?`")
# The code that ends an exercise: its check, and before that perhaps some lines to start from.
LAST_CODE = re.compile(r"^```python\n((?:(?!```).*\n)+)```\s*\Z", re.M)
FOOTER = (
    "***\n\nFrom *Bayesian Spectral Inference*. Text under CC BY 4.0, code under the MIT License."
)


def write_notebooks(targets: Mapping[str, Target], folder: Path) -> None:
    """Write a notebook for each chapter, with the diagrams that it shows."""
    figures = fresh(folder) / "figures"
    figures.mkdir()
    for chapter in read_chapters().values():
        nbformat.write(student_notebook(chapter, targets), folder / f"{chapter.path.stem}.ipynb")
        for found in DIRECTIVE.finditer(chapter.path.read_text(encoding="utf-8")):
            if found["kind"] == "figure":
                shutil.copy(chapter.path.parent / found["title"], figures)


def student_notebook(chapter: Chapter, targets: Mapping[str, Target]) -> NotebookNode:
    """Make the student's copy of a chapter.

    An exercise is followed by an empty cell for the answer, and then by its check if it has one.
    Checks are tagged so that "Run All" goes past those not yet answered.
    The sources that it cites are listed at its end.
    """
    text = chapter.path.read_text(encoding="utf-8").partition("\n## Solutions\n")[0]
    source = jupytext.reads(text, "md:myst")
    cells: list[NotebookNode] = []
    try:
        for cell in source.cells:
            cells += _code(cell, targets) if cell.cell_type == "code" else _prose(cell, targets)
        for cell in cells:
            if cell.cell_type == "markdown":
                cell.source = ROLE.sub(lambda role: _link(role, chapter, targets), cell.source)
                cell.source = unlink(cell.source)
        if cited := references(text):
            cells.append(new_markdown_cell("\n\n".join(["## References", *cited])))
    except KeyError as label:
        raise CourseError(f"{chapter.path.name}: the built book has no label {label}") from None
    cells.append(new_markdown_cell(FOOTER))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return new_notebook(cells=cells, metadata={"kernelspec": source.metadata.kernelspec})


def _code(cell: NotebookNode, targets: Mapping[str, Target]) -> Iterator[NotebookNode]:
    is_parameters = "parameters" in cell.metadata.get("tags", [])
    yield new_code_cell(cell.source, metadata={"tags": ["parameters"]} if is_parameters else {})
    if figure := cell.metadata.get("mystnb", {}).get("figure"):
        yield new_markdown_cell(_caption(figure.get("name"), figure["caption"], targets))


def _prose(cell: NotebookNode, targets: Mapping[str, Target]) -> Iterator[NotebookNode]:
    start = 0
    for found in DIRECTIVE.finditer(cell.source):
        if found["kind"] != "exercise":
            continue
        if before := cell.source[start : found.start()].strip():
            yield new_markdown_cell(_plain(before, targets))
        yield from _exercise(found, targets)
        start = found.end()
    if rest := cell.source[start:].strip():
        yield new_markdown_cell(_plain(rest, targets))


def _exercise(found: re.Match[str], targets: Mapping[str, Target]) -> Iterator[NotebookNode]:
    label, question, code = options(found)["label"], found["body"], []
    while block := LAST_CODE.search(question):
        question = question[: block.start()]
        code.append(block[1].strip())
    check = code.pop(0) if code and "assert " in code[0] else None
    heading = f"### {targets[label].text}: {found['title']}"
    yield new_markdown_cell(f"{heading}\n\n{_plain(question, targets)}")
    for given in reversed(code):
        yield new_code_cell(given, metadata={"exercise": label})
    answer = {"tags": ["answer"], "exercise": label}
    if check:
        yield new_code_cell("", metadata=answer)
        yield new_code_cell(check, metadata=answer | {"tags": ["check", "raises-exception"]})
    else:
        yield new_markdown_cell("*Your answer:*", metadata=answer)


def _plain(text: str, targets: Mapping[str, Target]) -> str:
    """Rewrite MyST's labels, numbered equations and directives as ordinary Markdown."""
    text = re.sub(r"^\([\w-]+\)=\n", "", text, flags=re.M)
    text = re.sub(
        r"\s*\$\$ *\(([\w-]+)\)$",
        lambda found: f" \\tag{{eq. {targets[found[1]].text.strip('()')}}}\n$$",
        text,
        flags=re.M,
    )
    return DIRECTIVE.sub(lambda found: _directive(found, targets), text).strip()


def _directive(found: re.Match[str], targets: Mapping[str, Target]) -> str:
    kind, title, settings = found["kind"], found["title"], options(found)
    body = _plain(found["body"], targets)
    if kind == "figure":
        picture = f"![{settings['alt']}](figures/{Path(title).name})"
        return f"{picture}\n\n{_caption(settings.get('name'), body, targets)}"
    if kind == "prf:proof":
        return f"***Proof.*** {body} ∎"
    word = kind.removeprefix("prf:").capitalize()
    if "label" in settings:
        word = targets[settings["label"]].text
    heading = title if kind == "admonition" else f"{word}. {title}".strip()
    # Rules, not a block quote: Jupyter would take a quote's marks for part of a displayed formula.
    # Asterisks, because MyST hides a cell's first lines if they lie between rows of hyphens.
    return f"***\n\n**{heading}**\n\n{body}\n\n***"


def _caption(label: str | None, caption: str, targets: Mapping[str, Target]) -> str:
    return f"**{targets[label].text}.** {caption}" if label else caption


def _link(role: re.Match[str], chapter: Chapter, targets: Mapping[str, Target]) -> str:
    target = targets[role["label"]]
    # JupyterLab's MyST extension gives equations numbers of its own, which ours must not resemble.
    words = role["words"] or re.sub(r"^\(", "(eq. ", target.text)
    if target.page == chapter.path.stem:
        return words
    if any(target.page == other.path.stem for other in read_chapters().values()):
        return f"[{words}]({target.page}.ipynb)"
    return f"{words} in the book" if role["words"] else f"“{words}” in the book"
