"""Write the index that ``search.js`` reads: the book cut into places that a result can lead to.

Sphinx's own index holds whole pages, drops numbers, and cuts its snippets from the raw source.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from posixpath import dirname, join, normpath

from bs4 import NavigableString, Tag
from sphinx.application import Sphinx

PLACES = "section, .statement, .question, figure[id], div.math[id], dl.py, p[id^=ref-]"
# Code, furniture, and solutions, which a snippet would give away.
UNREAD = (
    ".cell_input, .cell_output > :not(figure), .fold-code, .fold-solution, .toctree-wrapper, "
    ".box-title, .box-link, .caption-number, .headerlink, dt.sig, h1, h2, h3, h4, script, style"
)
FORMULA = "\N{OBJECT REPLACEMENT CHARACTER}"


@dataclass
class Place:
    """One possible result."""

    url: str
    name: str  # what it is cited as, such as "Theorem 3.1"
    title: str
    page: str
    origin: str = "This book"  # whose number the name has
    text: str = ""  # with FORMULA in the place of each formula
    formulas: list[str] = field(default_factory=list)
    stated_at: str = ""  # for an item of a paper, the place whose text it shows


def record(page: Tag, app: Sphinx, docname: str) -> None:
    """Store a page's places, so that a later build need not write this page again."""
    url = app.builder.get_target_uri(docname)
    chapter = _words(page.select("h1")[0])
    if paper := re.search(r"/map-(\d)$", docname):
        rows = [row for row in page.select("tbody tr") if row.select("td:nth-child(2) a")]
        places = [_item(row, url, f"Paper {paper[1]}") for row in rows]
        places.append(Place(url, "", chapter, chapter))
    elif docname.endswith("index-of-terms"):
        places = [Place(url, "", chapter, chapter)]
    else:
        tags = page.select(PLACES)
        unread = {id(tag) for tag in page.select(UNREAD)}
        apart = unread | {id(tag) for tag in tags if tag.name != "div" or "box" in tag["class"]}
        places = [_place(tag, url, chapter, apart) for tag in tags]
    path = _store(app, docname)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps([asdict(place) for place in places]), encoding="utf-8")


def write_index(app: Sphinx) -> None:
    """Join the pages' places in one script, which loads even from a file on disk."""
    places = [
        place
        for docname in app.env.collect_relations()
        for place in json.loads(_store(app, docname).read_text(encoding="utf-8"))
    ]
    by_url = {place["url"]: place for place in places if not place["stated_at"]}
    for place in places:
        if stated := by_url.get(place.pop("stated_at")):
            place |= {key: stated[key] for key in ("page", "text", "formulas")}
            place["title"] = f"our {stated['name']}, {stated['title']}".removesuffix(", ")
    script = f"const PLACES = {json.dumps(places, ensure_ascii=False, separators=(',', ':'))};"
    Path(app.outdir, "_static", "site", "places.js").write_text(script, encoding="utf-8")


def _store(app: Sphinx, docname: str) -> Path:
    return Path(app.doctreedir, "places", f"{docname}.json")


def _item(row: Tag, url: str, paper: str) -> Place:
    """Read a row of a map: the paper's name for an item, and where the book states it."""
    item, stated = row.select("td")[:2]
    target = normpath(join(dirname(url), str(stated.select("a")[0]["href"])))
    name = _words(item).partition(" †")[0]
    return Place(target, name, "", "", origin=paper, stated_at=target)


def _place(tag: Tag, url: str, chapter: str, apart: set[int]) -> Place:
    anchor, name, title = _heading(tag)
    place = Place(f"{url}#{anchor}" if anchor else url, name, title, chapter)
    if "math" in tag.get_attribute_list("class"):
        formula = re.sub(r"^\\\[|\\\]$", "", str(tag.contents[-1]).strip())
        place.text, place.formulas = FORMULA, [rf"\({formula}\)"] if len(formula) < 200 else ["…"]
    else:
        place.text = " ".join(_read(tag, apart, place.formulas).split())
    return place


def _heading(tag: Tag) -> tuple[str, str, str]:
    """Give a place's anchor, its name and its title."""
    anchor = str(tag.get("id", ""))
    match tag.name:
        case "section":
            heading = tag.select("h1, h2, h3, h4")[0]
            anchor, kind = ("", "Chapter") if heading.name == "h1" else (anchor, "Section")
            if not heading.select(".section-number"):
                return anchor, "", _words(heading)
            number, title = _words(heading).split(". ", 1)
            return anchor, f"{kind} {number}", title
        case "dl":
            anchor = str(tag.select("dt")[0].get("id", ""))
            return anchor, anchor, ""
        case "p":
            return anchor, "", _words(tag).partition(").")[0] + ")"
        case "figure":
            return anchor, _part(tag, ".caption-number").replace("Fig.", "Figure"), ""
    if number := _part(tag, ":scope > .eqno"):
        return anchor, f"Equation {number}", ""
    return anchor, _part(tag, ".box-number"), _part(tag, ".box-name")


def _read(tag: Tag, apart: set[int], formulas: list[str]) -> str:
    """Give the prose in `tag` that no other place holds, and collect its inline formulas."""
    pieces = []
    for child in tag.children:
        if type(child) is NavigableString:
            pieces.append(str(child))
        elif not isinstance(child, Tag) or id(child) in apart:
            continue
        elif "math" not in child.get_attribute_list("class"):
            pieces.append(_read(child, apart, formulas))
        elif child.name == "span":
            formulas.append(child.get_text())
            pieces.append(FORMULA)
        else:
            pieces.append(" … ")
    return "".join(pieces)


def _part(tag: Tag, selector: str) -> str:
    part = tag.select_one(selector)
    return _words(part) if part else ""


def _words(tag: Tag) -> str:
    return " ".join(tag.get_text().split()).removesuffix("#")
