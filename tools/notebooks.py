"""Write the reading copy of each chapter: the executed ``.ipynb`` that lies beside its ``.md``.

A chapter is run only if its code has changed. Otherwise it keeps its outputs.
"""

import argparse
import base64
import io
import os
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # a script sees only its own folder

from tools.source import SourceError
from tools.source.cells import attach_stills
from tools.source.pages import Page, page_at, read_pages
from tools.source.reading import ReadingCopy, code_cells, is_current, read_stored, take_outputs


def main() -> None:
    """Read the command line, and write the notebooks that it names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", type=Path, help="sources; all of them by default")
    parser.add_argument("--execute", action="store_true", help="run unchanged code too")
    arguments = parser.parse_args()
    try:
        pages = list(map(page_at, arguments.chapters)) or read_pages()
        for page in filter(lambda page: page.code, pages):
            print(f"{page.path.name}: {write(page, arguments.execute)}", flush=True)
    except SourceError as error:
        sys.exit(f"Cannot go on: {error}")


def write(page: Page, force: bool = False) -> str:
    """Write one reading copy, and say what that took."""
    notebook = attach_stills(ReadingCopy(page).notebook())
    stored = read_stored(page)
    if is_current(notebook, stored) and not force:
        take_outputs(notebook, stored)
        notebook.metadata.language_info = stored.metadata.language_info
        report = "outputs kept"
    else:
        started = time.perf_counter()
        execute(notebook, page.path.parent)
        report = f"run in {time.perf_counter() - started:.0f} s"
    nbformat.write(notebook, page.notebook)
    return report


def execute(notebook: NotebookNode, folder: Path) -> None:
    """Run a notebook, leaving out all that would differ between two runs."""
    # Under any backend but its default, the kernel would show no figures.
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    NotebookClient(
        notebook,
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        skip_cells_with_tag="widget",  # a stored widget has lost its kernel, and shows an error
        extra_arguments=["--InlineBackend.figure_formats=retina"],  # two pixels for each one shown
        resources={"metadata": {"path": folder}},
    ).execute(env=environment)
    notebook.metadata.language_info.pop("version")
    for cell in code_cells(notebook):
        for output in cell.outputs:
            if "image/png" in output.get("data", {}):
                output.data["image/png"] = compact(output.data["image/png"])


def compact(png: str) -> str:
    """Store a picture, given in base 64, with a palette of 256 colours."""
    picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    indexed = picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    file = io.BytesIO()
    indexed.save(file, "png", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


if __name__ == "__main__":
    main()
