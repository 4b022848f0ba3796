"""Each stored notebook is the executed reading copy of its source."""

import base64
import io
import re
import shutil
import subprocess
import sys
from functools import cache

import jupytext
import matplotlib
import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from PIL import Image

from tools import notebooks
from tools.source import ROOT, SourceError
from tools.source.blocks import split
from tools.source.markdown import resolve
from tools.source.pages import Page, page_at, read_pages
from tools.source.reading import ReadingCopy, code_cells, is_current, read_stored, take_outputs

PAGES = [page for page in read_pages() if page.code]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.path.stem)
MYST = re.compile(r"[`:]{3}\{|\{[a-z:]+\}`|^\(\S+\)=|^:\w+:|^:::|\$\$ *\([\w-]+\)$|\]\(ref-", re.M)


@cache
def made(page):
    return ReadingCopy(page).notebook()


def prose(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def is_widget(cell):
    return "widget" in cell.metadata.get("tags", [])


@each_page
def test_the_notebook_is_executed_and_in_step_with_its_source(page):
    def content(notebook):
        return [(cell.id, cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]

    stored = read_stored(page)
    assert content(stored) == content(made(page)), "run `make notebooks`"
    counts = [cell.execution_count for cell in code_cells(stored) if not is_widget(cell)]
    assert counts == list(range(1, len(counts) + 1))
    for cell in stored.cells:
        assert re.findall(r"\(attachment:(.+?)\)", cell.source) == [*cell.get("attachments", {})]
    assert page.notebook.stat().st_size < 1_000_000


@each_page
def test_nbval_can_see_every_cell(page):
    for block, cell in zip(page.code, code_cells(read_stored(page)), strict=True):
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
            assert block.options["mystnb"]["image"]["alt"] and block.figure["caption"]


@each_page
def test_the_copy_is_plain_markdown_with_the_code_and_captions_and_no_slides(page):
    notebook = made(page)
    text = prose(notebook)
    source = jupytext.read(page.path)
    assert [cell.source for cell in code_cells(notebook)] == [c.source for c in code_cells(source)]
    assert MYST.findall(text) == []
    figures = re.findall(r"^  figure:|^`+\{(?:figure|moving)\}", page.path.read_text(), re.M)
    assert len(re.findall(r"^\*\*Fig\. [\d.]+\.\*\* \S", text, re.M)) == len(figures)
    for slide in filter(lambda block: block.kind == "slide", page.blocks):
        assert not slide.body or resolve(slide.body) not in text
    folded = [cell for cell in notebook.cells if cell.metadata.get("jp-MarkdownHeadingCollapsed")]
    assert len(folded) == page.path.read_text().count("{solution}")


@each_page
def test_every_link_leads_to_a_file_and_a_cell(page):
    ids = [cell.id for cell in made(page).cells]
    assert len(ids) == len(set(ids))
    text = prose(made(page))
    for file in re.findall(r"\]\((?!http)([\w./-]+\.[a-z]+)[#)]", text):
        assert (page.path.parent / file).exists() and not file.endswith(".md"), file
    for file, anchor in re.findall(r"\]\(([\w./-]*)#cell-id=([\w-]*)\)", text):
        other = page_at(page.path.parent / file) if file else page
        assert anchor in [cell.id for cell in made(other).cells], anchor


def test_an_unknown_label_is_named():
    with pytest.raises(SourceError, match="no label 'thm-none'"):
        resolve("By {prf:ref}`thm-none`")


def test_outputs_follow_their_code_and_a_changed_cell_has_none():
    def notebook(*codes):
        return new_notebook(cells=[new_code_cell(code) for code in codes])

    stored = notebook("x", "y", "x")
    for number, cell in enumerate(stored.cells):
        cell.outputs = [new_output("stream", text=str(number))]
    edited = take_outputs(notebook("x", "z", "x"), stored)
    assert [[output.text for output in cell.outputs] for cell in edited.cells] == [["0"], [], ["2"]]
    assert is_current(notebook("x", "y", "x"), stored)
    assert not is_current(edited, stored) and not is_current(notebook("x", "x", "y"), stored)


def test_a_page_is_run_only_when_its_code_changes_or_on_demand(tmp_path, monkeypatch):
    def execute(notebook, folder):
        runs.append(None)
        notebook.metadata.language_info = {"name": "python"}
        code_cells(notebook)[0].outputs = [new_output("stream", text=f"run {len(runs)}")]

    def write(words, code, force=False):
        blocks = split(f"# Title\n\n{words}\n\n```{{code-cell}} ipython3\n{code}\n```\n")
        notebooks.write(Page(tmp_path / "page.md", blocks, None), force)
        text, cell, _ = nbformat.read(tmp_path / "page.ipynb", 4).cells
        assert words in text.source
        return cell.outputs[0].text

    runs = []
    monkeypatch.setattr(notebooks, "execute", execute)
    assert write("Old words.", "1") == write("New words.", "1") == "run 1"
    assert write("New words.", "2") == "run 2"
    assert write("New words.", "2", force=True) == "run 3"


def test_a_stored_picture_keeps_its_colours_and_its_white():
    colours = matplotlib.colormaps["viridis"](np.linspace(0, 1, 256), bytes=True)[:, :3]
    pixels = np.concatenate([colours, np.full((256, 3), 255, np.uint8)])[None]
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    stored = base64.b64decode(notebooks.compact(base64.b64encode(file.getvalue()).decode()))
    error = np.asarray(Image.open(io.BytesIO(stored)).convert("RGB"), int) - pixels
    assert abs(error).max() <= 4 and not error[0, 256:].any()


@pytest.mark.slow
def test_the_site_takes_the_source_with_the_stored_outputs_and_notices_a_change_to_either(tmp_path):
    def edit(words, code):
        cell = f"```{{code-cell}} ipython3\n{code}\n```\n"
        header = "---\nkernelspec: {display_name: Python 3, name: python3}\n---\n"
        (tmp_path / "index.md").write_text(f"{header}# Title\n\n{words}\n\n{cell}")

    def store(code, printed):
        cell = new_code_cell(code, outputs=[new_output("stream", text=printed)])
        notebook = new_notebook(cells=[cell], metadata={"language_info": {"name": "python"}})
        nbformat.write(notebook, tmp_path / "index.ipynb")

    def build():
        command = [sys.executable, "-m", "sphinx", "-q", tmp_path, tmp_path / "_build"]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
        return (tmp_path / "_build" / "index.html").read_text(), done.stderr

    (tmp_path / "conf.py").write_text(
        "extensions = ['myst_nb', 'tools.source.extension']\n"
        "exclude_patterns = ['*.md', '_build', 'jupyter_execute']\n"
        "nb_execution_mode = 'off'\n"
    )
    edit("Old words.", "x")
    store("x", "old output")
    html, warnings = build()
    assert "Old words." in html and "old output" in html and not warnings
    edit("New words.", "y")
    html, warnings = build()
    assert "New words." in html and "old output" not in html
    assert "run `make notebooks CHAPTERS=index.md`" in warnings
    store("y", "new output")
    html, warnings = build()
    assert "New words." in html and "new output" in html and not warnings


@pytest.mark.slow
def test_nbval_fails_when_the_librarys_numbers_change(tmp_path):
    shutil.copy(ROOT / "book" / "spectra" / "first-spectrum.ipynb", tmp_path)
    # The kernel starts in the notebook's folder, and so imports this copy.
    units = shutil.copytree(ROOT / "spectral", tmp_path / "spectral") / "units.py"
    units.write_text(units.read_text().replace("4 * np.pi / self.fs", "4.01 * np.pi / self.fs"))
    options = ["-x", "--nbval", "--nbval-current-env", "first-spectrum.ipynb"]
    command = [sys.executable, "-m", "pytest", *options]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout
