"""The files that show a figure. They are kept, and made again when the code behind them changes."""

import hashlib
import importlib
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from . import FIGURES, HERE, ROOT

CACHE = ROOT / "_build" / "moving"
VIEWER = HERE / "viewer"
# Each needs only those before it.
_D3 = "array", "color", "format", "interpolate", "scale", "selection", "axis", "path", "shape"
_SCRIPTS = "panel.js", "controls.js", "sound.js", "figure.js"


def definition(name: str) -> Any:
    """Import the module that defines a figure."""
    return importlib.import_module(f"{__package__}.figures.{name.replace('-', '_')}")


def sources(name: str) -> list[Path]:
    """List the files on which a figure's frames and still depend."""
    library = ROOT / "spectral"
    return [
        HERE / "figures" / f"{name.replace('-', '_')}.py",
        HERE / "figures" / "__init__.py",
        *(HERE / file for file in ("parts.py", "packing.py", "stills.py")),
        *(ROOT / file for file in FIGURES[name].get("reads", "").split()),
        *sorted(path for path in library.rglob("*.py") if "exercises" not in path.parts),
        library / "book.mplstyle",
    ]


def still(name: str, suffix: str = "png") -> Path:
    """Give the path of a figure's still, as ``png`` or ``pdf``."""
    _update(name)
    return CACHE / f"{name}.{suffix}"


def markup(name: str) -> str:
    """Give the HTML that the viewer turns into a figure, on a page that is not Sphinx's."""
    return f'<div class="moving moving-{name}"></div>'


def install(names: Iterable[str], folder: Path) -> list[str]:
    """Write the viewer and these figures' frames into a folder, and name the files to load."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(VIEWER / "viewer.css", folder)
    (folder / "viewer.js").write_text(_viewer(), encoding="utf-8")
    files = ["viewer.css", "viewer.js"]
    for name in dict.fromkeys(names):
        _update(name)
        shutil.copy(CACHE / "frames" / f"{name}.js", folder)
        files.append(f"{name}.js")
    return files


def _viewer() -> str:
    licence = (VIEWER / "d3" / "LICENSE").read_text("utf-8")
    paths = [VIEWER / "d3" / f"d3-{module}.min.js" for module in _D3]
    paths += [VIEWER / script for script in _SCRIPTS]
    code = "\n".join(path.read_text("utf-8") for path in paths)
    # The function keeps the viewer's names to itself, and hides any module loader from d3.
    return f"/* d3: {licence}*/\n(function (define) {{\n{code}}})();\n"


def _update(name: str) -> None:
    alt = FIGURES[name]["alt"]
    code = b"".join(path.read_bytes() for path in sources(name))
    key = hashlib.sha256(code + alt.encode()).hexdigest()
    stamp = CACHE / "frames" / f"{name}.key"
    wanted = [CACHE / f"{name}.png", CACHE / f"{name}.pdf", stamp.with_suffix(".js"), stamp]
    if all(path.exists() for path in wanted) and stamp.read_text() == key:
        return
    from . import packing, stills  # these import the library, which takes seconds

    stamp.parent.mkdir(parents=True, exist_ok=True)
    # Another build may be reading the cache, so each file arrives whole, and the stamp last.
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        figure = definition(name)
        Path(work, f"{name}.js").write_text(packing.script(name, figure, alt))
        stills.save(figure, Path(work, name))
        Path(work, stamp.name).write_text(key)
        for path in wanted:
            Path(work, path.name).replace(path)
