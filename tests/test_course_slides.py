"""The slides: what their sources must satisfy, and the published decks in a browser."""

import zipfile
from dataclasses import replace

import pytest

from tools.course import ROOT, CourseError
from tools.course.chapters import read_chapters
from tools.course.exhibits import exhibit
from tools.course.plan import lessons, read_plan
from tools.course.slides import outline, read_sections
from tools.moving import FIGURES
from tools.source.blocks import split
from tools.source.numbers import target

CHAPTERS = read_chapters()
LESSONS = lessons(read_plan())
COURSE = [lesson for lesson in LESSONS if lesson.deck.startswith("week")]


def each(some):
    return pytest.mark.parametrize("lesson", some, ids=lambda lesson: lesson.deck)


def slides_of(chapter):
    return [slide for section in read_sections(chapter).values() for slide in section.slides]


def rewritten(text):
    """Give the first lecture, with another text for its chapter."""
    chapter = COURSE[0].chapter
    source = replace(chapter.source, blocks=split(text))
    return replace(COURSE[0], chapter=replace(chapter, source=source))


@each(LESSONS)
def test_a_lesson_has_as_many_slides_as_its_minutes_allow(lesson):
    taught = outline(lesson).taught
    assert 1.5 <= lesson.minutes / len(taught) <= 5
    if lesson in COURSE and "lecture" in lesson.deck:
        assert 20 <= len(taught) + 3 <= 30  # with the title, the objectives and the exercises
        assert sum(bool(slide.answer) for slide in taught) >= 2
    answered = {slide.shown.block.label for slide in taught if slide.shown and slide.answer}
    assert not answered & set(lesson.exercises)


@pytest.mark.parametrize("chapter", CHAPTERS.values(), ids=list(CHAPTERS))
def test_every_section_has_slides_and_they_are_short(chapter):
    assert set(chapter.sections) <= set(read_sections(chapter))
    for slide in slides_of(chapter):
        assert len(slide.title) <= 90, slide.title
        assert slide.points.count("\n- ") < 5, slide.title


def test_every_moving_figure_is_in_a_deck():
    slides = [slide for chapter in CHAPTERS.values() for slide in slides_of(chapter)]
    blocks = [slide.shown.block for slide in slides if slide.shown]
    assert {block.title for block in blocks if block.kind == "moving"} == set(FIGURES)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (":show: fig-sunspot", "has no label 'fig-sunspot'"),
        ("- By {prf:ref}`thm-none`.", "has no label 'thm-none'"),
        (":show: chapter-bayes", "can show a figure, a statement"),
        (":output: thm-consistency", "names a cell"),
        (":figure: fig-sunspot-record", "not :figure:"),
        ("- See {numref}`fig-sunspot-record`.", "cites fig-sunspot-record, which it does not show"),
        ("", "nothing but a title"),
    ],
)
def test_a_faulty_slide_is_refused_by_name(body, message):
    with pytest.raises(CourseError, match=f"first-spectrum.md, slide “A claim”: .*{message}"):
        outline(rewritten(f":::{{slide}} A claim\n{body}\n:::\n"))


def test_a_taught_section_without_slides_is_refused():
    with pytest.raises(CourseError, match=r"Week 1, lecture 1 .* no slides: its opening; Counting"):
        outline(rewritten("## Counting cycles\nProse alone.\n"))


def test_the_main_theorem_is_shown_whole_under_its_number(tmp_path):
    shown = exhibit(target("thm-consistency"), tmp_path).html
    assert f"Theorem {CHAPTERS['consistency'].number}.1" in shown
    assert shown.count("<li>") == 4 and "in probability" in shown


# Lists what is wrong with each slide. Sizes are on a slide 720 pixels high.
FAULTS = r"""() => [...document.querySelectorAll('section')].flatMap((slide, number) => {
    slide.style.display = 'flex';
    const frame = slide.getBoundingClientRect();
    const all = selector => [...slide.querySelectorAll(selector)].filter(e => !e.closest('.notes'));
    const below = (selector, least) =>
        all(selector).some(part => parseFloat(getComputedStyle(part).fontSize) < least);
    const boxes = all('p, li, img, pre, table, figcaption, .moving, mjx-container > svg')
        .map(part => part.getBoundingClientRect());
    const words = all('h2, .body').map(part => part.textContent).join(' ');
    const faults = {
        outside: boxes.some(box => box.right > frame.right - 20 || box.bottom > frame.bottom - 20),
        overfull: all('.body').some(overflows),
        small: below('.points, .statement', 22) || below('pre, td', 17),
        undrawn: all('.moving').some(figure => !figure.querySelector('svg')),
        picture: all('figure img').some(image => !image.naturalWidth || !image.alt),
        formula: all('.math:not(:has(mjx-container)), [data-mjx-error], [fill=red]').length,
        markup: /\$|\{(ref|numref|eq|prf:ref)\}|\*\*/.test(words.replace(
            all('.cell')[0]?.textContent ?? '', '')),
        cites: new Set(words.match(/Fig\. \d+\.\d+/g)).size > all('figure').length,
        silent: all('.cell').some(one => /^$|print\(/.test(one.textContent)) && !all('.output')[0],
    };
    const found = Object.keys(faults).filter(name => faults[name]);
    return found.length ? [`${number}, ${all('h1, h2')[0].textContent}: ${found}`] : [];
})"""


@pytest.fixture(scope="module")
def open_deck(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("download")
    zipfile.ZipFile(ROOT / "_build" / "html" / "course" / "slides.zip").extractall(folder)
    page = browser.new_page(offline=True, viewport={"width": 1280, "height": 720})
    errors = []
    page.on("requestfailed", lambda request: errors.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    def visit(lesson):
        errors.clear()
        page.goto((folder / "slides" / f"{lesson.deck}.html").as_uri())
        page.wait_for_function("Reveal.isReady()")
        assert errors == []
        return page

    return visit


# The workshop's slides are among the course's.
@pytest.mark.slow
@each(COURSE)
def test_a_deck_works_offline_and_every_slide_is_whole_and_legible(open_deck, lesson):
    assert open_deck(lesson).evaluate(FAULTS) == []


@pytest.mark.slow
def test_the_keys_reveal_an_answer_and_open_the_notes(open_deck):
    page = open_deck(COURSE[0])
    page.keyboard.press("ArrowRight")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    popup.value.wait_for_selector(".speaker-controls-notes .value :text('solar cycle')")
    popup.value.close()
    page.evaluate("Reveal.slide(Reveal.getIndices(document.querySelector('.question')).h, 0, -1)")
    answer = page.locator(".present .answer")
    answer.wait_for(state="hidden")
    page.keyboard.press("ArrowRight")
    answer.wait_for(state="visible")
