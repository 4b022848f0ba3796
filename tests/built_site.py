"""Where the built site is, and how to read it."""

import os
import re
from collections import Counter
from functools import cache
from pathlib import Path
from posixpath import dirname, join, normpath

import yaml
from bs4 import BeautifulSoup

ROOT = Path(__file__).parents[1]
SITE = Path(os.environ.get("BOOK_SITE", ROOT / "_build" / "html"))
_CONTENTS = (ROOT / "_toc.yml").read_text()
PAGES = re.findall(r"(?:file|root): (\S+)\.\w+", _CONTENTS)
NUMBERED_PARTS = {
    part["caption"]: [chapter["file"].rpartition(".")[0] for chapter in part["chapters"]]
    for part in yaml.safe_load(_CONTENTS)["parts"]
    if "numbered" in part
}
CHAPTERS = [chapter for part in NUMBERED_PARTS.values() for chapter in part]


@cache
def article(name):
    text = (SITE / f"{name}.html").read_text()
    return BeautifulSoup(text[text.find("<article") : text.rfind("</article>")], "html.parser")


@cache
def ids(path):
    return Counter(re.findall(r' id="([^"]+)"', Path(path).read_text(errors="replace")))


def landing_place(name, link):
    page, _, anchor = normpath(join(dirname(name), link["href"])).partition(".html#")
    assert anchor, link
    place = article(page).find(id=anchor)
    return place.parent if place.name == "span" else place


def visit(page, address):
    page.goto(f"{SITE.as_uri()}/{address}")
    settle(page)


def settle(page):
    page.wait_for_selector("html[data-settled]", state="attached", timeout=120_000)
