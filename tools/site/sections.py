"""Put a section's number before its title in the links of the index and the maps.

A title such as "The idea" does not say which chapter it is in.
"""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

PAGES = {f"book/appendices/{name}" for name in ("index-of-terms", "map-1", "map-2")}


def number_links(app: Sphinx, tree: nodes.document, docname: str) -> None:
    """Number each link that leads to a section of a chapter."""
    numbers: dict[str, str] = {}
    for chapter in app.env.toc_secnumbers:
        # The LaTeX builder joins all pages in one tree, whose addresses do not depend on the page.
        page = app.builder.get_relative_uri(docname, chapter)
        numbers |= {page + anchor: number for anchor, number in _numbers(app.env, chapter).items()}
    for link in tree.findall(nodes.reference):
        if link.get("refuri") in numbers and _home(link, docname) in PAGES:
            link.insert(0, nodes.Text(f"§{numbers[link['refuri']]}\N{NO-BREAK SPACE}"))


def _numbers(env: BuildEnvironment, chapter: str) -> dict[str, str]:
    """Give each anchor its section's number. A subsection has that of the section round it."""
    numbers, latest = {}, ""
    for entry in env.tocs[chapter].findall(nodes.reference):
        latest = ".".join(map(str, entry.get("secnumber") or ())) or latest
        if entry["anchorname"]:
            numbers[entry["anchorname"]] = latest
    return numbers


def _home(node: nodes.Element, docname: str) -> str:
    """Find the page that a node was written on."""
    while node.parent:
        node = node.parent
        if "docname" in node:
            return node["docname"]
    return docname
