"""The students' notebooks hold the chapters, room for the answers, and no solution."""

import re

import jupytext
import nbformat
import pytest
from nbclient import NotebookClient

from tools.course.chapters import read_chapters
from tools.course.students import StudentCopy, write_notebooks

CHAPTERS = read_chapters()


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def prose(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


@pytest.mark.parametrize("chapter", CHAPTERS.values(), ids=list(CHAPTERS))
def test_a_student_notebook_has_the_chapters_code_and_no_solution(chapter):
    student = StudentCopy(chapter.source).notebook()
    text = chapter.path.read_text()
    lesson = jupytext.reads(text.partition("\n## Solutions\n")[0], "md:myst").cells
    code = [cell for cell in student.cells if cell.cell_type == "code"]
    assert [cell.source for cell in code if "exercise" not in cell.metadata] == [
        cell.source for cell in lesson if cell.cell_type == "code"
    ]
    for opening in re.findall(r"\{solution\}.*\n(.{40,})", text):
        assert opening not in prose(student)
    answers = tagged(student, "answer")
    assert [cell.metadata["exercise"] for cell in answers] == list(chapter.exercises)
    assert all(cell.source == "" for cell in answers if cell.cell_type == "code")
    checks = re.findall(r"spectral.exercises.check\(.*", text.partition("\n## Solutions\n")[0])
    assert [cell.source for cell in tagged(student, "check")] == checks


def test_a_student_notebook_ends_with_the_sources_that_it_cites():
    notebook = StudentCopy(CHAPTERS["periodogram"].source).notebook()
    assert "due to Schuster (1898)." in prose(notebook)
    heading, *entries = notebook.cells[-2].source.split("\n\n")
    assert heading == "## References" and entries == sorted(entries)
    assert any("<https://doi.org/10.1029/TM003i001p00013>" in entry for entry in entries)
    assert not any("Bollerslev" in entry for entry in entries)


@pytest.mark.slow
def test_the_notebooks_refer_only_to_what_their_folder_holds(tmp_path):
    write_notebooks(tmp_path)
    notebooks = {path.name: nbformat.read(path, 4) for path in tmp_path.glob("*.ipynb")}
    assert len(notebooks) == len(CHAPTERS)
    for name, notebook in notebooks.items():
        for file in re.findall(r"\]\((?!http)([\w./-]+\.[a-z]+)[#)]", prose(notebook)):
            assert (tmp_path / file).exists(), (name, file)
        for file, anchor in re.findall(r"\]\(([\w.-]*)#cell-id=([\w-]+)\)", prose(notebook)):
            assert anchor in [cell.id for cell in notebooks[file or name].cells], (name, anchor)


@pytest.mark.slow
def test_run_all_goes_past_the_checks_which_pass_only_once_answered():
    page = CHAPTERS["first-spectrum"].source
    student = StudentCopy(page).notebook()
    checks = tagged(student, "check")
    imports, data, *_ = (cell for cell in student.cells if cell.cell_type == "code")
    solution = next(block.body for block in page.code if checks[0].source in block.body)
    # nbval runs the rest of the lesson, and the other solutions.
    student.cells = [imports, data, *checks, nbformat.v4.new_code_cell(solution)]
    NotebookClient(student).execute()  # stops at any error but those of the unanswered checks
    assert student.cells[-1].outputs[-1].text.endswith("That is right.\n")
    for check in checks:
        (shown,) = check.outputs[0].traceback
        assert re.match(r"Not yet: `\w+` is not defined", shown)
