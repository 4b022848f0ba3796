"""The book's pages are complete, and what they cite or name exists."""

import re
from pathlib import Path

import pytest

import spectral
from tools.source.bibliography import CITATION, NOTES, read_entries

ROOT = Path(__file__).parents[1]
PAGES = [
    page for page in sorted((ROOT / "book").rglob("*.md")) if ".ipynb_checkpoints" not in page.parts
]
CHAPTERS = [page for page in PAGES if "\nkernelspec:" in page.read_text()]


def test_every_page_is_in_the_table_of_contents():
    listed = re.findall(r"(?:file|root): (\S+)", (ROOT / "_toc.yml").read_text())
    built = [page.with_suffix(".ipynb") if page in CHAPTERS else page for page in PAGES]
    assert sorted(ROOT / name for name in listed) == sorted(built)


@pytest.mark.parametrize(
    "chapter",
    [page for page in CHAPTERS if page.parent.name != "appendices"],
    ids=lambda page: page.stem,
)
def test_every_chapter_has_notes_with_a_source_between_its_summary_and_exercises(chapter):
    text = chapter.read_text()
    headings = re.findall(r"^## (.+)", text, re.M)
    closing = ["Summary", NOTES, "Exercises", "Solutions"] if "{exercise}" in text else [NOTES]
    assert headings[-len(closing) :] == closing
    assert CITATION.search(text.partition(f"\n## {NOTES}\n")[2].partition("\n## ")[0])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_citation_has_an_entry_of_its_author_and_year(page):
    text = page.read_text()
    citations = CITATION.findall(text)
    assert len(citations) == len(re.findall(r"\]\(#?ref-", text))
    for words, label in citations:
        assert label in read_entries()
        surname = re.match(r"[^,(.]+", read_entries()[label])[0].split()[0]
        assert surname.lower() in words.lower(), label
        assert re.findall(r"\d{4}", words) in ([], re.findall(r"\d{4}", label)), label


def test_every_entry_of_the_bibliography_is_in_order_and_says_how_we_know_it():
    text = (ROOT / "book" / "appendices" / "bibliography.md").read_text()
    labels = re.findall(r"^\((ref-\S+)\)=", text, re.M)
    assert labels == ["ref-tang-2023", "ref-ogata-2012", *sorted(labels[2:])] == [*read_entries()]
    for label, entry in read_entries().items():
        assert re.search(r"\*\*(Read|Abstract read|Cited in|Not opened)\*\*", entry), label


def test_the_map_names_tests_that_exist():
    named = re.findall(r"(tests/\S+?\.py)::(\w+)", "".join(page.read_text() for page in PAGES))
    assert named
    for path, name in named:
        assert f"def {name}(" in (ROOT / path).read_text(), f"{path}::{name}"


def test_every_file_of_the_library_that_a_page_names_exists():
    pages = [*PAGES, ROOT / "README.md", ROOT / "CONTRIBUTING.md"]
    named = re.findall(r"`(spectral/[\w/.]*)`", "".join(page.read_text() for page in pages))
    guide = (ROOT / "book" / "appendices" / "architecture.md").read_text()
    named += [
        f"spectral/{name}"
        for name in re.findall(r"`(?!spectral/|tests/)([\w/]+(?:/|\.py))`", guide)
    ]
    assert len(named) > 50
    assert [name for name in named if not (ROOT / name).exists()] == []


@pytest.mark.parametrize(
    "chapter",
    [page for page in CHAPTERS if page.parent.name not in ("practice", "appendices")],
    ids=lambda page: page.stem,
)
def test_every_chapter_names_the_file_that_it_explains(chapter):
    assert re.search(r"`spectral/[\w/]+\.py`", chapter.read_text())


def test_every_public_name_is_in_the_reference():
    reference = (ROOT / "book" / "appendices" / "api.md").read_text()
    assert [
        name for name in spectral.__all__ if not re.search(rf"spectral\.{name}\b", reference)
    ] == []
