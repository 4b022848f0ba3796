"""The Sphinx extension that fills the teaching pages and sets the book for print."""

from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.parsers.rst import Directive, directives
from sphinx.application import Sphinx

from . import downloads, printing, syllabus


class HiddenSlide(Directive):
    """A slide of a lecture. The decks read it from the source, and the page leaves it out."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = dict.fromkeys(["show", "answer"], directives.unchanged_required)

    def run(self) -> list[nodes.Node]:
        """Add nothing to the page."""
        return []


def setup(app: Sphinx) -> dict[str, bool]:
    """Connect the kit to the build."""
    app.setup_extension("sphinxcontrib.rsvgconverter")
    app.add_directive("slide", HiddenSlide)
    app.connect("config-inited", printing.configure, priority=900)
    app.connect("doctree-resolved", printing.adapt)
    app.connect("source-read", _fill)
    app.connect("env-get-outdated", _generated_pages)
    return {"parallel_read_safe": True}


def _fill(app: Sphinx, docname: str, source: list[str]) -> None:
    source[0] = downloads.fill(syllabus.fill(source[0]), Path(app.outdir), docname)


def _generated_pages(app: Sphinx, env: Any, *changes: set[str]) -> list[str]:
    """Have them read afresh, since they depend on every chapter and on what has been built."""
    sources = {name: Path(env.doc2path(name)) for name in env.found_docs}
    return [name for name, path in sources.items() if b"\n% generated: " in path.read_bytes()]
