"""The built site's files and links, and the library as a user installs it."""

import re
import subprocess
import sys
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from built_site import CHAPTERS, NUMBERED_PARTS, PAGES, ROOT, SITE, article, ids, landing_place

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", [*PAGES, "search"])
def test_every_link_leads_to_a_place_that_exists_once(name):
    # These are all the links: the article's, both sidebars', the header's and the footer's.
    page = SITE / f"{name}.html"
    for link in set(re.findall(r'<(?:a|link) [^>]*href="([^"]+)"', page.read_text())):
        address = urlsplit(urljoin(page.as_uri(), link))
        if address.scheme == "file":
            found = ids(unquote(address.path))
            assert not address.fragment or found[unquote(address.fragment)] == 1, link
    assert 'rel="icon"' in page.read_text()


@pytest.mark.parametrize("name", CHAPTERS)
def test_solutions_are_folded_whole_and_linked_both_ways(name):
    page, source = article(name), (ROOT / f"{name}.md").read_text()
    labels = re.findall(r"\{solution\} (\S+)", source)
    assert [box["id"] for box in page.select(".question")] == labels
    for label in labels:
        assert page.select(f"#{label} a[href='#solution-{label}']")
        assert page.select(f"details#solution-{label}:not([open]) a[href='#{label}']")
    # Only an introduction may stand outside the folds.
    assert page.select("#solutions > details ~ :not(details)") == []
    assert len(page.select(".fold-solution .cell")) == source.partition("{solution}")[2].count(
        "{code-cell}"
    )


@pytest.mark.parametrize("name", CHAPTERS)
def test_boxes_have_plain_titles_and_plotting_code_is_folded(name):
    page = article(name)
    assert page.select(".admonition") == []
    for box in page.select(".statement, .question"):
        number = box.select_one(".box-number").text
        assert re.fullmatch(rf"[A-Z][a-z]+ {CHAPTERS.index(name) + 1}\.\d+", number)
        assert not re.search(r"\([^)]*\(", re.sub(r"\\\(.*?\\\)", "", box.p.text)), number
    for question in page.select(".question"):
        assert question.select_one(".box-note").text.startswith(("easy", "medium", "hard"))
    for cell in page.select(".cell:not(.tag_show-input):has(figure) .cell_input"):
        assert cell.css.closest("details.fold-code:not([open])")


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_reaches_the_reference_the_bibliography_and_the_errata(name):
    page = article(name)
    wanted = ["api.html#spectral", "bibliography.html"]
    wanted += ["errata-1.html"] * name.endswith(("/consistency", "/rate", "/prior"))
    wanted += ["errata-2.html"] * name.startswith("book/changing/")
    assert [part for part in wanted if not page.select(f"a[href*='{part}']")] == []
    for code in page.select("code.literal"):
        if code.text in ("spectral.fit", "fit_time_varying", "BernsteinDirichlet"):
            assert code.parent["href"].endswith(code.text)


@pytest.mark.parametrize("paper", [1, 2])
def test_a_map_links_to_every_experiment_and_erratum(paper):
    name = f"book/appendices/map-{paper}"
    for row in article(name).select("tbody tr"):
        item, _, experiment, *_ = row.select("td")
        assert ("†" in item.text) == bool(item.select("a[href*='#erratum']")), item.text
        places = [landing_place(name, link) for link in experiment.select("a")]
        assert places, item.text
        assert all(place.name == "figure" or place.select(".cell") for place in places), item.text
    errata = (ROOT / f"book/appendices/errata-{paper}.md").read_text()
    linked = {link["href"].partition("#")[2] for link in article(name).select("a")}
    assert set(re.findall(r"^\((erratum-\S+)\)=", errata, re.M)) <= linked


def test_no_entry_of_the_index_lands_at_the_top_of_a_chapter():
    name = "book/appendices/index-of-terms"
    entries = article(name).select("li")
    assert len(entries) > 190
    for entry in entries:
        assert entry.select("a"), entry.text
        for link in entry.select("a"):
            assert not landing_place(name, link).select("h1"), entry.text
            assert re.search(r"\d+\.\d+", link.text), entry.text
    aliasing = next(entry for entry in entries if entry.strong.text == "Aliasing")
    assert "Aliasing" in landing_place(name, aliasing.a).h2.text


@pytest.mark.parametrize("name", ["book/index", "book/appendices/api"])
def test_the_site_says_how_to_install_the_library(name):
    text = " ".join(article(name).text.split())
    assert all(words in text for words in ("pip install .", "bayesian-spectral", "unrelated"))


def test_the_landing_page_has_a_live_figure_and_a_card_for_each_part():
    page = article("book/index")
    assert page.select("figure.moving")
    cards = {card.a.text: card for card in page.select(".parts li")}
    for caption, files in NUMBERED_PARTS.items():
        first, last = (CHAPTERS.index(files[end]) + 1 for end in (0, -1))
        assert cards[caption].em.text == f"Chapters {first}–{last}."
        assert files[0].removeprefix("book/") in cards[caption].a["href"]


@pytest.mark.parametrize("name", [name for name in PAGES if (ROOT / f"{name}.ipynb").exists()])
def test_the_download_button_gives_the_chapters_notebook(name):
    page = SITE / f"{name}.html"
    link = re.search(r'href="([^"]+)"[^>]*btn-download-source-button', page.read_text())[1]
    assert (page.parent / link).read_bytes() == (ROOT / f"{name}.ipynb").read_bytes()


@pytest.mark.parametrize("name", [name for name in PAGES if "bibliography" not in name])
def test_every_citation_is_a_link_to_its_entry(name):
    cited = re.findall(r"\]\((ref-[^)]+)\)", (ROOT / f"{name}.md").read_text())
    linked = re.findall(r'bibliography\.html#(ref-[^"]+)"', (SITE / f"{name}.html").read_text())
    assert set(linked) == set(cited)


def test_the_page_of_sliders_shows_figures_and_no_dead_widget():
    html = (SITE / "book" / "practice" / "explore.html").read_text()
    assert html.count("<figure") == (ROOT / "book/practice/explore.md").read_text().count(
        "[widget,"
    )
    assert not re.search(r"interactive\(|SelectionSlider|jupyter\.widget|>sliders<", html)


def test_the_readmes_example_runs_from_a_wheel_and_from_git(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    python = tmp_path / "venv" / "bin" / "python"

    def run(*command):
        return subprocess.check_output(list(map(str, command)), cwd=tmp_path, text=True)

    run("git", "clone", "--quiet", ROOT, "clone")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", "clone")
    run(sys.executable, "-m", "venv", "venv")
    for source in (next((tmp_path / "dist").glob("*.whl")), f"git+{ROOT.as_uri()}"):
        run(python, "-m", "pip", "install", "--quiet", source)
        assert "jupyter" not in run(python, "-m", "pip", "list")
        assert re.search(r"period 10\.\d years", run(python, "-c", example))
        run(python, "-m", "pip", "uninstall", "--yes", "bayesian-spectral")
