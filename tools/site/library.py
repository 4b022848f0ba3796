"""Lead from prose to the library: its names to the API reference, and pip to its repository."""

import re
from typing import Any

from bs4 import Tag
from sphinx.application import Sphinx

from . import element

MENTION = re.compile(r"\.?(?P<name>[A-Za-z_][\w.]*)(?P<call>\(.*\))?")


def documented(app: Sphinx) -> dict[str, Any]:
    """Give the entries of the API reference, by their full names."""
    return app.env.domaindata["py"]["objects"]


def address(app: Sphinx, docname: str, entry: Any) -> str:
    """Give the address of an entry, as seen from a page."""
    return f"{app.builder.get_relative_uri(docname, entry.docname)}#{entry.node_id}"


def name_repository(page: Tag, repository: str) -> None:
    """Complete the command that installs the library, if the repository's address is known."""
    for word in page.select("code .pre") if repository else ():
        if word.string == "git+URL":
            word.string = f"git+{repository}"


def link_names(page: Tag, app: Sphinx, docname: str) -> None:
    """Link each mention that can mean only one entry."""
    entries = documented(app)
    code = "\n".join(cell.get_text() for cell in page.select(".cell_input"))
    variables = set(re.findall(r"\b(\w+)(?=(?:, \w+)* = )", code))
    variables |= set(re.findall(r"\bdef (\w+)", code))
    for literal in page.select("code.literal"):
        if literal.find_parent(["a", "summary", "h1", "h2", "h3", "h4"]):
            continue
        if name := meaning(literal.get_text(), list(entries), variables):
            target = address(app, docname, entries[name])
            literal.wrap(element(f'<a class="api" href="{target}" title="{name}"></a>'))


def meaning(text: str, names: list[str], variables: set[str]) -> str | None:
    """Find the one name that `text` stands for, on a page whose code defines `variables`."""
    mention = MENTION.fullmatch(text)
    if not mention or mention["name"] in variables:
        return None
    name = mention["name"]
    for full in (name, f"spectral.{name}"):
        if full in names and (mention["call"] or full.count(".") == 1 or "." in name):
            return full
    # A plain word, such as `rate`, is more often an argument than a call.
    if not mention["call"] and re.fullmatch(r"[a-z]+", name):
        return None
    # By the book's custom `post` is a posterior, though not always of the same class.
    ending = "." + name.removeprefix("post.")
    matches = [full for full in names if full.endswith(ending)]
    return matches[0] if len(matches) == 1 else None
