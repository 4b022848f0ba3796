"""Give statements, proofs and exercises the markup that ``boxes.css`` styles."""

import re

from bs4 import Tag

from . import element

# A number, and then "(name; note)". The note is a statement's source or an exercise's grade.
TITLE = re.compile(
    r'<span class="caption-number">(?P<number>.*?) *</span>\s*'
    r"(?:\((?P<name>.*?)(?:(?<!&amp)(?<!&lt)(?<!&gt); (?P<note>.*))?\))?",
    re.S,
)


def restyle(page: Tag) -> None:
    """Replace the theme's admonitions, which all look alike."""
    # The extensions wrap each box's text in a section, and give them all one id.
    for wrapper in page.select(".admonition > section"):
        wrapper.unwrap()
    for proof in page.select("div#proof"):
        _restyle_proof(proof)
    for statement in page.select("div.proof.admonition"):
        kind = statement.get_attribute_list("class")[1]
        statement["class"] = f"box statement statement-{kind}"
        _split_title(statement)
    for exercise in page.select("div.exercise.admonition"):
        exercise["class"] = "box question"
        _split_title(exercise)
    for aims in page.select("div.admonition-what-you-will-learn"):
        aims["class"] = "box aims"
        aims.select("p")[0]["class"] = "box-title"


def _restyle_proof(proof: Tag) -> None:
    proof.attrs = {"class": "argument"}
    opening = next(text for text in proof.find_all(string=True) if text.strip())
    word = element('<span class="argument-word">Proof.</span>')
    opening.replace_with(word, opening.removeprefix("Proof."))


def _split_title(box: Tag) -> None:
    title = box.select(".admonition-title")[0]
    parts = TITLE.fullmatch(title.decode_contents().strip())
    if not parts:
        raise ValueError(f"cannot read the title {title.get_text()!r}")
    spans = [
        f'<span class="box-{part}">{text}</span>'
        for part, text in parts.groupdict().items()
        if text
    ]
    title.replace_with(element(f'<p class="box-title">{" ".join(spans)}</p>'))
