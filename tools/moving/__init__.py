"""Figures that move on the static site.

The library computes every frame when the book is built, and a small viewer picks and draws them.
Importing this package computes nothing: it only reads the captions.
"""

import tomllib
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]

#: For each figure's name, its ``caption`` in Markdown and its ``alt`` text.
FIGURES: dict[str, dict[str, str]] = tomllib.loads((HERE / "captions.toml").read_text("utf-8"))
