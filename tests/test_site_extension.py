"""The steps of the site's extension, on small pages."""

import pytest
from bs4 import BeautifulSoup
from PIL import Image, ImageDraw

from tools.site import boxes, figures, library

NAMES = [
    "spectral.fit",
    "spectral.Posterior.band",
    "spectral.Posterior.peaks",
    "spectral.Slice.band",
    "spectral.consistency.rate",
    "spectral.consistency.restricted_fit",
]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("spectral.fit", "spectral.fit"),
        ("fit(x, rng=1)", "spectral.fit"),
        ("consistency.rate", "spectral.consistency.rate"),
        ("restricted_fit", "spectral.consistency.restricted_fit"),
        ("post.peaks()", "spectral.Posterior.peaks"),
        ("post.band()", None),  # of two classes
        ("rate", None),  # a plain word
        ("scipy.fit", None),
        ("fit + 1", None),
    ],
)
def test_a_name_is_linked_only_if_it_can_mean_one_thing(text, meant):
    assert library.meaning(text, NAMES, variables=set()) == meant


def test_a_variable_of_the_page_is_not_taken_for_the_function():
    assert library.meaning("fit", NAMES, variables={"fit"}) is None


@pytest.mark.parametrize(
    ("title", "parts"),
    [
        ("", []),
        (" (AR(1) series)", ["AR(1) series"]),
        (" (If a &lt; b; paper 2, (3.1))", ["If a < b", "paper 2, (3.1)"]),
    ],
)
def test_a_title_is_split_into_number_name_and_source(title, parts):
    page = BeautifulSoup(
        '<div class="proof lemma admonition"><p class="admonition-title">'
        f'<span class="caption-number">Lemma 2.1 </span>{title}</p></div>',
        "html.parser",
    )
    boxes.restyle(page)
    assert [span.text for span in page.select(".box-title > span")] == ["Lemma 2.1", *parts]


@pytest.mark.parametrize(("repository", "shown"), [("", "URL"), ("https://a/b", "https://a/b")])
def test_the_command_to_install_names_the_repository_if_there_is_one(repository, shown):
    page = BeautifulSoup('<code><span class="pre">git+URL</span></code>', "html.parser")
    library.name_repository(page, repository)
    assert page.text == f"git+{shown}"


def test_a_dark_twin_keeps_a_heat_map_and_the_lines_drawn_over_it():
    picture = Image.new("RGB", (200, 100), "white")
    pen = ImageDraw.Draw(picture)
    pen.line([10, 0, 10, 99], "black", 3)
    assert figures.dark_twin(picture) is None
    purple = (68, 1, 84)
    pen.rectangle([80, 20, 170, 80], purple)
    pen.line([120, 20, 120, 80], "white", 3)
    dark = figures.dark_twin(picture)
    colours = [dark.getpixel((x, 50)) for x in (10, 40, 100, 120)]
    assert colours == [(255, 255, 255), (0, 0, 0), purple, (255, 255, 255)]
