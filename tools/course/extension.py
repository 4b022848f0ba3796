"""The Sphinx extension that hides slides, fills the teaching pages and sets the book for print."""

import os
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.parsers.rst import Directive, directives
from sphinx.application import Sphinx
from sphinx.util.docutils import ReferenceRole

from . import downloads, printing, slides, syllabus


class HiddenSlide(Directive):
    """A slide of a lecture. The decks read it from the source, and the page leaves it out."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = dict.fromkeys(slides.OPTIONS, directives.unchanged_required)

    def run(self) -> list[nodes.Node]:
        """Add nothing to the page."""
        return []


class KitLink(ReferenceRole):
    """A link to a file of the kit, which lies below the site's root and beside the book's PDF."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        """Write the link for both builders."""
        address = "../" * self.env.docname.count("/") + f"{downloads.FOLDER}/{self.target}"
        save = " download" if self.target.endswith(".ipynb") else ""
        on_site = nodes.raw("", f'<a href="{address}"{save}>{self.title}</a>', format="html")
        in_print = nodes.raw("", rf"\kitlink{{{self.target}}}{{{self.title}}}", format="latex")
        return [on_site, in_print], []


def setup(app: Sphinx) -> dict[str, bool]:
    """Connect the kit to the build."""
    app.setup_extension("sphinxcontrib.rsvgconverter")
    app.add_directive("slide", HiddenSlide)
    app.add_role("kit", KitLink())
    app.connect("config-inited", printing.configure, priority=900)
    app.connect("doctree-resolved", printing.adapt)
    app.connect("source-read", _fill)
    app.connect("env-get-outdated", _generated_pages)
    return {"parallel_read_safe": True}


def _fill(app: Sphinx, docname: str, source: list[str]) -> None:
    # `make site` sets this variable, and puts the kit into the site afterwards.
    linked = app.builder.format == "latex" or "WITH_KIT" in os.environ
    source[0] = downloads.fill(syllabus.fill(source[0], linked), linked)


def _generated_pages(app: Sphinx, env: Any, *changes: set[str]) -> list[str]:
    """Have them read afresh, since they depend on the plan and on every chapter."""
    sources = {name: Path(env.doc2path(name)) for name in env.found_docs}
    return [name for name, path in sources.items() if b"\n% generated: " in path.read_bytes()]
