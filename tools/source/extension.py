"""The Sphinx extension that builds a notebook's page from its source and its stored outputs.

The table of contents names the ``.ipynb``, so that is the file that Binder and the download
button give. Sphinx reads the ``.md`` in its place, and the lines in warnings are those of the
``.md``.
"""

from pathlib import Path

import nbformat
from jupytext.myst import myst_to_notebook
from sphinx.application import Sphinx
from sphinx.util import logging

from .reading import is_current, take_outputs


def setup(app: Sphinx) -> dict[str, bool]:
    """Connect the sources to the build."""
    app.connect("source-read", _read_source, priority=100)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _read_source(app: Sphinx, docname: str, text: list[str]) -> None:
    path = Path(app.env.doc2path(docname))
    if path.suffix != ".ipynb":
        return
    source = path.with_suffix(".md")
    app.env.note_dependency(str(source))
    notebook = myst_to_notebook(source.read_text(encoding="utf-8"), add_source_map=True)
    stored = nbformat.reads(text[0], 4)
    if not is_current(notebook, stored):
        logging.getLogger(__name__).warning(
            "the code has changed since it was run, so outputs are missing or out of date; run "
            f"`make notebooks CHAPTERS={source.relative_to(app.srcdir)}`",
            location=docname,
        )
    # This names the language in which the cells are highlighted.
    notebook.metadata.language_info = stored.metadata.language_info
    text[0] = nbformat.writes(take_outputs(notebook, stored))
