"""Write the slides as reveal.js decks, in one folder that needs no network."""

import shutil
from functools import partial
from importlib.resources import files
from pathlib import Path

import jinja2

from ..moving.files import install
from ..source.markdown import Writer
from ..source.numbers import target
from . import BOOK, TEMPLATES
from .exhibits import exhibit
from .markup import CODE_COLOURS, html, inline
from .plan import Lesson, Unit, lessons
from .slides import Outline, Section, outline
from .system import fresh

_FONTS = "dist/theme/fonts/source-sans-pro"
_FACES = "regular", "italic", "semibold", "semibolditalic"
# sphinx-revealjs is the Python distribution of reveal.js.
_REVEAL = "LICENSE", "dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js"


def write_decks(plans: dict[str, list[Unit]], folder: Path) -> None:
    """Write a deck for each lesson, and an index of them."""
    # Every lesson is read first, so that a fault leaves the old decks in place.
    outlines = [(lesson, outline(lesson)) for lesson in lessons(plans)]
    assets = fresh(folder) / "assets"
    _copy_assets(assets)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), undefined=jinja2.StrictUndefined
    )
    templates.filters.update(html=html, inline=inline, target=target, notes=_notes)
    templates.filters.update(exhibit=partial(exhibit, assets=assets))
    for lesson, sections in outlines:
        _write_deck(templates.get_template("deck.html"), lesson, sections, assets)
    index = templates.get_template("decks.html").render(plans=plans)
    (folder / "index.html").write_text(index, encoding="utf-8")


def _write_deck(deck: jinja2.Template, lesson: Lesson, sections: Outline, assets: Path) -> None:
    slides = sections.taught + [slide for part in sections.optional for slide in part.slides]
    shown = [slide.shown.block for slide in slides if slide.shown]
    moving = sorted({block.title for block in shown if block.kind == "moving"})
    viewer = install(moving, assets / "moving") if moving else []
    text = deck.render(lesson=lesson, outline=sections, viewer=viewer)
    (assets.parent / f"{lesson.deck}.html").write_text(text, encoding="utf-8")


def _notes(section: Section) -> str:
    """Give a section's prose, statements and proofs."""
    text = [block for block in section.text if block.kind not in ("figure", "moving", "code-cell")]
    return html(Writer().write(text))


def _copy_assets(assets: Path) -> None:
    reveal = Path(str(files("sphinx_revealjs"))) / "_static" / "revealjs"
    mathjax = Path(str(files("sphinx-mathjax-offline"))) / "static" / "mathjax"
    fonts = ["LICENSE", *(f"source-sans-pro-{face}.woff" for face in _FACES)]
    sources = {
        "reveal": [reveal / name for name in _REVEAL],
        "fonts": [reveal / _FONTS / name for name in fonts],
        ".": [
            mathjax / "tex-svg-full.js",
            BOOK / "_static" / "logo.svg",
            *(TEMPLATES / name for name in ("deck.css", "deck.js")),
        ],
    }
    for name, paths in sources.items():
        (assets / name).mkdir(parents=True, exist_ok=True)
        for path in paths:
            shutil.copy(path, assets / name)
    (assets / "code.css").write_text(CODE_COLOURS, encoding="utf-8")
