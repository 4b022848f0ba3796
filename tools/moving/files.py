"""The files that show a figure."""

from collections.abc import Iterable
from pathlib import Path

from . import ROOT

CACHE = ROOT / "_build" / "moving"


def still(name: str, suffix: str = "svg") -> Path:
    """Give the path of a figure's still, as ``svg`` or ``png``."""
    path = CACHE / f"{name}.{suffix}"
    if not path.exists():
        from matplotlib.figure import Figure

        CACHE.mkdir(parents=True, exist_ok=True)
        figure = Figure(figsize=(7, 2.8))
        figure.text(0.5, 0.5, f"{name}: to be drawn", ha="center")
        figure.savefig(path)
    return path


def install(names: Iterable[str], folder: Path) -> list[str]:
    """Write the viewer and these figures' frames into a folder, and name the files to load."""
    folder.mkdir(parents=True, exist_ok=True)
    files = ["viewer.css", "viewer.js", *(f"{name}.js" for name in names)]
    for file in files:
        (folder / file).touch()
    return files


def markup(name: str) -> str:
    """Give the HTML that the viewer turns into a figure, on a page that is not Sphinx's."""
    return f'<div class="moving moving-{name}"></div>'
