"""Fold solutions, long proofs and plotting code into ``<details>``, which need no script."""

from itertools import takewhile

from bs4 import Tag

from . import element


def fold(page: Tag) -> None:
    """Fold all that a first reading can skip."""
    for proof in page.select("div.dropdown.admonition"):
        title = proof.select(".admonition-title")[0].extract()
        _fold(proof, "long-proof", title.decode_contents())
    for source in page.select(".cell:not(.tag_show-input):has(figure) > .cell_input"):
        source.wrap(_details("code", "Code for the figure"))
    # MyST-NB has folded the cells tagged hide-input, in a style of its own.
    for hidden in page.select("details.hide"):
        hidden.select("summary")[0].decompose()
        _fold(hidden, "code", "Code")
    for solution in page.select("div.solution.admonition"):
        _fold_solution(solution, page)


def _details(kind: str, summary: str) -> Tag:
    return element(f'<details class="fold fold-{kind}"><summary>{summary}</summary></details>')


def _fold(box: Tag, kind: str, summary: str) -> Tag:
    """Put a fold in the place of `box`, with its contents and its id."""
    details = box.wrap(_details(kind, summary))
    if box.has_attr("id"):
        details["id"] = box["id"]
    box.unwrap()
    return details


def _fold_solution(solution: Tag, page: Tag) -> None:
    """Fold a solution with the cells and text that follow it, and link it to its exercise."""
    title = solution.select(".admonition-title")[0].extract()
    label = str(title.select("a")[0]["href"]).partition("#")[2]
    exercise = page.select(f".question[id='{label}']")[0]
    number = exercise.select(".box-number")[0].get_text()
    name = exercise.select(".box-name")[0]
    solution.extend(list(takewhile(_continues, solution.next_siblings)))
    solution["id"] = f"solution-{label}"
    heading = f'<span class="box-number">{number.replace("Exercise", "Solution")}</span> {name}'
    details = _fold(solution, "solution", heading)
    details.append(element(f'<p class="box-link"><a href="#{label}">Back to {number}</a></p>'))
    exercise.append(element(f'<p class="box-link"><a href="#solution-{label}">Solution</a></p>'))


def _continues(sibling: object) -> bool:
    return not (isinstance(sibling, Tag) and sibling.css.match("div.solution, section"))
