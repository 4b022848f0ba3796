"""The course kit as `make site` publishes it: its links, the book's PDF and the papers."""

import re
import subprocess

import pandas as pd
import pytest

from tools.course import ROOT, downloads
from tools.course.assessment import write_assessments
from tools.course.chapters import read_chapters
from tools.course.plan import read_plan
from tools.source.numbers import read_numbers

pytestmark = pytest.mark.slow

SITE = ROOT / "_build" / "html"
KIT = SITE / "course"


def pdf_text(path, *options):
    return subprocess.check_output(["pdftotext", *options, path, "-"], text=True)


def links_on_site(page):
    text = (SITE / "book" / f"{page}.html").read_text()
    return set(re.findall(r'href="\.\./\.\./course/(.*?)"', text))


def links_in_print(name):
    listing = subprocess.check_output(["pdfinfo", "-url", KIT / f"{name}.pdf"], text=True)
    return set(re.findall(r" ((?:slides|notebooks)/\S+)", listing))


@pytest.fixture(scope="module")
def book():
    return pdf_text(KIT / "book.pdf", "-layout")


def test_the_site_links_to_every_download_and_holds_no_assessment():
    files = {name for _, names in downloads.KIT.values() for name in names}
    assert files == links_on_site("appendices/teaching")
    assert all((KIT / name).stat().st_size for name in files)
    assert not [
        path for path in SITE.rglob("*") if re.search(r"-key\.|^answers|^midterm", path.name)
    ]


@pytest.mark.parametrize(("plan", "page"), [("course", "syllabus"), ("workshop", "workshop")])
def test_a_timetable_leads_to_every_deck_and_notebook_on_the_site_and_in_print(plan, page):
    lessons = [lesson for unit in read_plan()[plan] for lesson in unit.offered]
    files = {f"slides/{lesson.deck}.html" for lesson in lessons}
    files |= {f"notebooks/{lesson.chapter.path.stem}.ipynb" for lesson in lessons}
    assert files == links_on_site(f"course/{page}") == links_in_print(page)
    assert files <= links_in_print("book")
    assert all((KIT / name).stat().st_size for name in files)


def test_the_pdf_opens_with_its_contents_and_numbers_each_heading_once(book):
    assert book.split("\f")[1].split()[0] == "Contents"
    contents = " ".join(book.partition("Preface")[0].split())
    for chapter in read_chapters().values():
        assert f"{chapter.number} {chapter.title}".replace("'", "’") in contents
    assert not re.search(r"\d\.\d+ \d+\. [A-Z]", contents)


def test_the_pdf_has_the_numbers_of_the_site(book):
    words = " ".join(book.split())
    # A caption's number has a colon after it, and a statement's has its name in brackets.
    for block, number in read_numbers().items():
        if number.startswith("Fig."):
            assert f"{number}:" in words
        elif block.kind == "heading":
            assert f"{number.rstrip('.')} {block.title[0]}" in words
        elif name := re.match(r"[A-Z][a-z]+", block.title):
            assert f"{number} ({name[0]}" in words
    assert not re.search(r"(Exercise|Theorem|Definition|Fig\.) \d+\.\d+\.\d", words)


def test_the_pdf_prints_what_the_site_folds_and_no_markup(book):
    chapters = read_chapters().values()
    assert book.count("Solution to Exercise") >= sum(len(one.exercises) for one in chapters)
    assert 'xlabel="θ"' in book  # from the code of a figure
    assert not re.search(r"\?\?|\ufffd|\uffff|<Figure size|\{(ref|numref|eq|kit)\}", book)


@pytest.mark.parametrize("name", ["book", "syllabus", "workshop", "projects"])
def test_no_word_runs_into_the_margin_of_a_pdf(name):
    pages = pdf_text(KIT / f"{name}.pdf", "-bbox").split("<page ")[1:]
    edges = [max(map(float, re.findall(r'xMax="([\d.]+)"', page)), default=0) for page in pages]
    # A4 is 595 points wide, and the margins are about 70.
    assert len(pages) > 1
    assert [number for number, edge in enumerate(edges, 1) if edge > 540] == []


def test_students_get_papers_and_data_and_only_the_teacher_gets_keys(tmp_path):
    write_assessments("for the tests and for no course", 1, tmp_path)
    answers = pd.read_csv(tmp_path / "teacher" / "answers.csv").dropna()
    for paper, rows in answers.groupby("paper"):
        student = tmp_path / "students" / f"{paper}-01"
        assert {path.name for path in student.iterdir()} == {"paper.pdf", "paper.docx", "data.csv"}
        key = pdf_text(tmp_path / "teacher" / f"{paper}-01-key.pdf")
        assert all(f"{abs(answer):.4g}" in key for answer in rows["answer"])
        assert "Answer" in key and "Answer" not in pdf_text(student / "paper.pdf")
        assert pd.read_csv(student / "data.csv").shape[1] == 2
