"""The stored notebooks are the executed form of their Markdown sources."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat
import pytest

import spectral
from tools.notebooks import fold_solutions
from tools.source.bibliography import CITATION, NOTES, read_entries

ROOT = Path(__file__).parents[1]
PAGES = [
    page for page in sorted((ROOT / "book").rglob("*.md")) if ".ipynb_checkpoints" not in page.parts
]
CHAPTERS = [page for page in PAGES if "\nkernelspec:" in page.read_text()]
each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda page: page.stem)


def code_cells(chapter):
    return [
        cell
        for cell in nbformat.read(chapter.with_suffix(".ipynb"), 4).cells
        if cell.cell_type == "code"
    ]


def is_widget(cell):
    return "widget" in cell.metadata.get("tags", [])


@each_chapter
def test_notebook_is_executed_and_in_step_with_its_source(chapter):
    def content(notebook):
        cells = fold_solutions(notebook).cells
        return [(cell.cell_type, cell.source, cell.metadata) for cell in cells]

    stored = chapter.with_suffix(".ipynb")
    assert content(nbformat.read(stored, 4)) == content(jupytext.read(chapter)), (
        "run `make notebooks`"
    )
    counts = [cell.execution_count for cell in code_cells(chapter) if not is_widget(cell)]
    assert counts == list(range(1, len(counts) + 1))
    assert stored.stat().st_size < 1_000_000


@each_chapter
def test_nbval_can_see_every_cell(chapter):
    for cell in code_cells(chapter):
        if is_widget(cell):
            # nbval runs it but cannot compare it, so it may do nothing except make the sliders.
            assert cell.metadata == {"tags": ["widget", "remove-cell", "nbval-ignore-output"]}
            assert re.fullmatch(r"explore\.sliders\(explore\.\w+\)", cell.source)
            assert cell.outputs == []
            continue
        assert "jupyter.widget" not in str(cell.outputs)
        assert "nbval" not in f"{cell.source} {cell.metadata}".lower()
        assert not any(output.get("name") == "stderr" for output in cell.outputs)
        if any("image/png" in output.get("data", {}) for output in cell.outputs):
            assert any(output.get("name") == "stdout" for output in cell.outputs), cell.source
            assert cell.metadata["mystnb"]["image"]["alt"]
            assert cell.metadata["mystnb"]["figure"]["caption"]


@each_chapter
def test_every_exercise_is_graded_and_solved_and_its_check_is_run(chapter):
    text, code = chapter.read_text(), "\n".join(cell.source for cell in code_cells(chapter))
    exercises = re.findall(
        r"^(`{3,})\{exercise\}([^\n]*)\n:label: (\S+)\n(.*?)^\1$", text, re.M | re.S
    )
    assert len(exercises) == text.count("{exercise}")
    for _, title, label, body in exercises:
        assert re.search(r"\((easy|medium|hard)", title)
        assert f"{{solution}} {label}\n" in text.partition("\n## Solutions\n")[2]
        for check in re.findall(r"^assert .*", body, re.M):
            assert check in code


@pytest.mark.full
@each_chapter
def test_the_stored_notebook_keeps_its_solutions_folded(chapter):
    cells = nbformat.read(chapter.with_suffix(".ipynb"), 4).cells
    folded = [cell.source for cell in cells if cell.metadata.get("jp-MarkdownHeadingCollapsed")]
    assert folded == ["## Solutions"] * ("{solution}" in chapter.read_text())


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


def test_the_index_leads_to_sections_and_statements_that_exist():
    texts = [page.read_text() for page in PAGES]
    homes = {label: text for text in texts for label in re.findall(r"^\((\S+)\)=", text, re.M)}
    labels = set(re.findall(r"^:label: (\S+)", "".join(texts), re.M))
    index = (ROOT / "book" / "appendices" / "index-of-terms.md").read_text()
    sections = re.findall(r"\{ref\}`(\S+)`, under “(.*?)”", index)
    assert len(sections) == index.count("under “") > 100
    assert [pair for pair in sections if f"# {pair[1]}\n" not in homes[pair[0]]] == []
    assert set(re.findall(r"ref\}`(\S+?)`", index)) - labels - homes.keys() == set()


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


@pytest.mark.full
def test_nbval_fails_when_the_librarys_numbers_change(tmp_path):
    shutil.copy(ROOT / "book" / "spectra" / "first-spectrum.ipynb", tmp_path)
    # The kernel starts in the notebook's folder, and so imports this copy.
    units = shutil.copytree(ROOT / "spectral", tmp_path / "spectral") / "units.py"
    units.write_text(units.read_text().replace("4 * np.pi / self.fs", "4.01 * np.pi / self.fs"))
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-x",
        "--nbval",
        "--nbval-current-env",
        "first-spectrum.ipynb",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout
