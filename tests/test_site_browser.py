"""The built site in a real browser, on a laptop and on a phone."""

import io
import re

import numpy as np
import pytest
from built_site import PAGES, ROOT, settle, visit
from PIL import Image

pytestmark = pytest.mark.slow

LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 800}
LAYOUT_FAULTS = (ROOT / "tests" / "site_layout.js").read_text()
FIRST = "book/spectra/first-spectrum.html"


@pytest.fixture(scope="module")
def watched_tab(browser):
    # One tab serves every test, since each new one would start a process and compile MathJax.
    tab, complaints = browser.new_page(reduced_motion="reduce"), []
    tab.route(re.compile("^http"), lambda route: (complaints.append(route.request), route.abort()))
    tab.on("pageerror", lambda error: complaints.append(error.message))
    tab.on("console", lambda line: line.type == "error" and complaints.append(line.text))
    return tab, complaints


@pytest.fixture
def page(watched_tab):
    """A laptop's window, in which nothing may report an error or ask for the network."""
    tab, complaints = watched_tab
    complaints.clear()
    tab.set_viewport_size(LAPTOP)
    tab.emulate_media(color_scheme="light")
    yield tab
    assert complaints == []


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    return expect


@pytest.mark.parametrize("name", PAGES)
def test_a_page_works_offline_and_nothing_on_it_is_cut(page, expect, name):
    visit(page, f"{name}.html")
    if name != PAGES[0]:
        expect(page.locator(".bd-docs-nav li.current > a")).to_be_in_viewport()
    assert page.locator(".bd-sidebar-primary a.reference").count() >= len(PAGES)
    assert page.locator("mjx-merror, article .math:not(:has(mjx-container))").count() == 0
    assert page.evaluate(
        "[...document.querySelectorAll('article img')].every(i => i.naturalWidth && i.alt)"
    )
    faults = [f"laptop: {fault}" for fault in page.evaluate(LAYOUT_FAULTS, False)]
    assert not re.search(r"\{(ref|numref|prf:ref|eq)\}|\$\$", page.inner_text("main"))
    page.set_viewport_size(PHONE)
    faults += [f"phone: {fault}" for fault in page.evaluate(LAYOUT_FAULTS, True)]
    assert not faults, "\n".join(faults)


def test_the_layout_check_sees_each_kind_of_loss(page):
    visit(page, "book/appendices/map-2.html")
    page.add_style_tag(content=".paper-map td { width: 50px } code, .pre { all: unset !important }")
    page.evaluate(
        """document.querySelector('article section').insertAdjacentHTML('beforeend',
        `<div style="overflow: auto">${'x'.repeat(300)}</div>
         <pre style="width: 200px">${'x '.repeat(45)}</pre>`)"""
    )
    faults = " ".join(page.evaluate(LAYOUT_FAULTS, False) + page.evaluate(LAYOUT_FAULTS, True))
    for kind in ("cut by", "no sign of more", "sticks out", "narrow column", "a line wraps"):
        assert kind in faults


def test_a_solution_opens_when_linked_to_and_in_print(page, expect):
    visit(page, f"{FIRST}#solution-ex-first-raw")
    solution, exercise = page.locator("#solution-ex-first-raw"), page.locator("#ex-first-raw")
    expect(solution.locator(".cell_output").first).to_be_in_viewport()
    assert page.locator("details[open]").count() == 1
    solution.locator("summary").click()
    exercise.get_by_role("link", name="Solution").click()
    solution.get_by_role("link", name="Back to Exercise 1.3").click()
    expect(exercise).to_be_in_viewport()
    page.locator("#ex-first-units").get_by_role("link", name="Solution").click()
    expect(page.locator("#solution-ex-first-units > p").first).to_be_in_viewport()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details:not([open])").count() == 0
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details[open]").count() == 2


def test_on_a_phone_drawers_close_after_a_tap_and_a_figure_enlarges(page, expect):
    page.set_viewport_size(PHONE)
    visit(page, "book/practice/el-nino.html")
    page.locator("article img.plot").first.click()
    assert page.locator("dialog[open] img").bounding_box()["width"] > 700
    page.locator("dialog[open] p").click()
    page.locator(".bd-header-article .secondary-toggle").click()
    page.locator("dialog[open]").get_by_role("link", name="Summary").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#summary > h2")).to_be_in_viewport()
    page.locator(".bd-header-article .primary-toggle").click()
    expect(page.locator("dialog[open] li.current > a")).to_be_in_viewport()


def test_plots_are_sharp_and_dark_in_the_dark_but_heat_maps_keep_their_colours(page):
    def pictures(scheme):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_selector(f"html[data-theme={scheme}]", state="attached")
        shots = (plot.screenshot() for plot in plots)
        return [np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), int) for shot in shots]

    visit(page, "book/changing/local-stationarity.html")
    plots = [page.locator(f"#{name} img:visible") for name in ("fig-frozen-error", "fig-sweep")]
    assert all(plot.evaluate("i => i.naturalWidth / i.width") > 1.8 for plot in plots)
    light, dark = pictures("light"), pictures("dark")
    for before, after in zip(light, dark, strict=True):
        assert before[3, 3].min() > 250 and after[3, 3].max() < 40
    assert dark[0].max(axis=2).mean() < 60 and dark[0].min(axis=2).max() > 180
    height, width, _ = light[1].shape
    inside_the_map = (int(0.7 * height), int(0.45 * width))
    # The page's own colour, which is below 30, shows through.
    assert np.abs(light[1][inside_the_map] - dark[1][inside_the_map]).max() < 30


def search(page, query):
    visit(page, f"search.html?q={query}")
    return page.locator("#found li").evaluate_all(
        "all => all.map(li => [li.dataset.origin, li.querySelector('a').hash, li.innerText])"
    )


@pytest.mark.parametrize(
    ("query", "origin", "anchor"),
    [
        ("Theorem 3.1", "Paper 1", "thm-consistency"),
        ("Theorem 3.1", "This book", "periodogram-law"),
        ("Theorem 3.7", "Paper 2", "p2-ratio-law"),
        ("paper 2's lemma 5.3", "Paper 2", "p2-mean-square"),
        ("Lemma A.2", "Paper 1", "lem-a2"),
        ("Assumption 2.3", "Paper 1", "asm-general"),
        ("equation 3.3", "Paper 1", "def-corrected"),
        ("Table 1", "Paper 2", "p2-table"),
        ("Exercise 1.3", "This book", "ex-first-raw"),
        ("Fig. 1.1", "This book", "fig-sunspot-record"),
        ("fit_trials", "This book", "spectral.fit_trials"),
        ("aliasing", "This book", "aliasing"),
        ("szego", "This book", "thm-rate-szego"),
    ],
)
def test_search_finds_the_place_itself_with_clean_snippets(page, query, origin, anchor):
    results = search(page, query)
    assert [origin, f"#{anchor}"] in [result[:2] for result in results[:2]]
    for *_, text in results:
        assert not re.search(r"\\[a-z(\[]|\$|\ufffc|undefined\b(?! in)|Skip to main|Back to", text)


def test_a_result_leads_to_its_statement_and_a_query_stays_text(page, expect):
    assert search(page, "<img src=x onerror=alert(1)> (*") == []
    assert page.locator("article img").count() == 0
    page.locator("article input").fill("Theorem 3.7")
    page.keyboard.press("Enter")
    page.locator("#found a").first.click()
    page.wait_for_url("**/ratio-law.html#*")
    settle(page)
    expect(page.locator("#p2-ratio-law .box-title")).to_be_in_viewport()
