"""The numbers that notebooks and slides take from the sources are those of the built site."""

import pytest
from bs4 import BeautifulSoup

from tools.source import ROOT
from tools.source.numbers import read_numbers, read_targets
from tools.source.pages import read_pages

pytestmark = pytest.mark.slow

SITE = ROOT / "_build" / "html"


def words(element):
    return element.get_text().strip().removesuffix("#")


@pytest.mark.parametrize("page", read_pages(), ids=lambda page: page.path.stem)
def test_the_site_gives_each_label_and_heading_the_same_number(page):
    html = (SITE / page.path.relative_to(ROOT)).with_suffix(".html").read_text()
    article = BeautifulSoup(html[html.find("<article") : html.rfind("</article>")], "html.parser")
    numbers = read_numbers()
    headings = [numbers[b] for b in page.blocks if b.kind == "heading" and b in numbers]
    assert list(map(words, article.select(":is(h1, h2, h3) > .section-number"))) == headings
    for label, target in read_targets().items():
        if target.page is page and target.block in numbers and target.block.kind != "heading":
            if label.startswith("cell-"):  # a name for the code, whose figure has its own
                continue
            element = article.find(id=[label, f"equation-{label}"])
            assert element, f"{label} is not on the page"
            number = ".eqno" if target.block.kind == "equation" else ".box-number, .caption-number"
            assert words(element.select_one(number)) == target.text, label
