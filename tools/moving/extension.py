"""The Sphinx directive ``{moving} NAME``, and the scripts of the pages that use it."""

import os
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from . import FIGURES, HERE, files


class Moving(SphinxDirective):
    """A figure that holds a still, which the viewer replaces in a browser."""

    required_arguments = 1
    option_spec: ClassVar[dict[str, Any]] = {"unnumbered": directives.flag}

    def run(self) -> list[nodes.Node]:
        """Make the figure, labelled ``fig-moving-NAME`` unless it is unnumbered."""
        name = self.arguments[0]
        if name not in FIGURES:
            raise self.error(f"no moving figure is called {name!r}; there are {', '.join(FIGURES)}")
        for path in [*files.sources(name), *files.VIEWER.glob("*.*"), HERE / "captions.toml"]:
            self.env.note_dependency(str(path))
        # The star lets each builder choose between the PNG and the PDF.
        still = os.path.relpath(files.still(name).with_suffix(".*"), self.env.srcdir)
        image = nodes.image(uri=f"/{Path(still).as_posix()}", alt=FIGURES[name]["alt"])
        figure = nodes.figure("", image, classes=["moving", f"moving-{name}"], moving=name)
        self.set_source_info(figure)
        words, _ = self.state.inline_text(FIGURES[name]["caption"], self.lineno)
        if "unnumbered" in self.options:
            # Sphinx numbers whatever has a caption, but not what has only a legend.
            figure += nodes.legend("", nodes.paragraph("", "", *words))
        else:
            figure += nodes.caption("", "", *words)
            figure["names"].append(f"fig-moving-{name}")
            self.state.document.note_explicit_target(figure)
        return [figure]


def setup(app: Sphinx) -> dict[str, bool]:
    """Connect the figures to the build."""
    app.add_directive("moving", Moving)
    app.connect("html-page-context", _add_scripts)
    return {"parallel_read_safe": True}


def _add_scripts(app: Sphinx, page: str, template: str, context: Any, tree: Any) -> None:
    figures = tree.findall(nodes.figure) if tree else ()
    if names := [figure["moving"] for figure in figures if "moving" in figure]:
        for file in files.install(names, Path(app.outdir, "_static", "moving")):
            if file.endswith(".css"):
                app.add_css_file(f"moving/{file}")
            else:
                app.add_js_file(f"moving/{file}", loading_method="defer")
