"""Connect the site's look and its search to the build.

Sphinx and its extensions write a page's body as usual, and each step here then reshapes that HTML.
"""

import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx

from . import boxes, figures, folds, library, lookup, paper, search, sections, tables

# The slides' typeface, which the site shares.
FONTS = "_static/revealjs/dist/theme/fonts/source-sans-pro"
STYLES = ["theme", "boxes", "cells", "tables", "landing", "search"]


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the steps, the styles and the script."""
    app.connect("doctree-resolved", sections.number_links)
    app.connect("doctree-resolved", paper.adapt)
    app.connect("html-page-context", _reshape)
    app.connect("build-finished", _finish)
    # The results of a search hold formulas, so even a page with none of its own needs MathJax.
    app.set_html_assets_policy("always")
    for name in STYLES:
        app.add_css_file(f"site/{name}.css", priority=900)
    app.add_js_file("site/page.js", loading_method="defer")
    return {"parallel_read_safe": True}


def _reshape(app: Sphinx, name: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if tree is None:
        return
    page = BeautifulSoup(context["body"], "html.parser")
    boxes.restyle(page)
    folds.fold(page)
    figures.prepare(page, app)
    tables.lay_out(page, name)
    library.link_names(page, app, name)
    library.name_repository(page, app.config.html_theme_options["repository_url"])
    search.record(page, app, name)
    lookup.add_links(page, app, name)
    context["body"] = str(page)


def _finish(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    search.write_index(app)
    shutil.copytree(
        str(files("sphinx_revealjs") / FONTS),
        Path(app.outdir, "_static", "site", "fonts"),
        ignore=shutil.ignore_patterns("*.eot", "*.ttf", "*.css"),
        dirs_exist_ok=True,
    )
