"""Pack all the frames of a figure into a script for the viewer.

A page opened from disk may load a script, but may not fetch data. Coordinates are rounded to the
steps of their axis and stored as differences, which compress well.
"""

import base64
import gzip
import itertools
import json
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .parts import SAMPLE_RATE, Axis, Control, Frame, Mark, Panel, Style

SHADES = 31  # the strongest shade
SOUND_STEPS = 24  # to a standard deviation, which leaves the rounding 38 dB below the sound


def script(name: str, figure: Any, alt: str) -> str:
    """Give the script that hands a figure's frames to the viewer."""
    text = json.dumps(pack(figure) | {"alt": alt}, separators=(",", ":"))
    packed = base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()
    return f'showMovingFigure("{name}", "{packed}");\n'


def pack(figure: Any) -> dict[str, Any]:
    """Compute every frame. The last control varies fastest."""
    controls = figure.CONTROLS.values()
    store = _Store()
    settings = itertools.product(*(control.values for control in controls))
    frames = [store.frame(figure.frame(*setting), figure.PANELS) for setting in settings]
    return {
        "controls": [_control(control) for control in controls],
        "panels": [{"x": _axis(p.x), "y": _axis(p.y), "shape": p.shape} for p in figure.PANELS],
        "frames": frames,
        "styles": [asdict(style) for style in store.styles],
        "arrays": list(store.arrays),
        "strongestShade": SHADES,
        "sound": {"rate": SAMPLE_RATE, "steps": SOUND_STEPS},
    }


def _control(control: Control) -> dict[str, Any]:
    return {
        "label": control.label,
        "texts": [control.text(value) for value in control.values],
        "start": list(control.values).index(control.start),
        "choice": isinstance(control.start, str),
        "runs": control.runs,
    }


def _axis(axis: Axis) -> dict[str, Any]:
    ticks = [(axis.steps * float(axis.share(at)), text) for at, text in axis.tick_labels.items()]
    span = axis.high - axis.low
    return {"label": axis.label, "steps": axis.steps, "ticks": ticks, "span": span}


class _Store:
    """Holds each array and style once, however many frames refer to it."""

    def __init__(self) -> None:
        self.arrays: dict[tuple[int, ...], int] = {}
        self.styles: dict[Style, int] = {}

    def frame(self, frame: Frame, panels: list[Panel]) -> dict[str, Any]:
        pairs = zip(frame.panels, panels, strict=True)
        packed: dict[str, Any] = {"reading": frame.reading}
        packed["panels"] = [[self._mark(mark, panel) for mark in marks] for marks, panel in pairs]
        if np.size(frame.sound):
            packed["sound"] = self._array(SOUND_STEPS * np.asarray(frame.sound))
        return packed

    def _mark(self, mark: Mark, panel: Panel) -> dict[str, Any]:
        packed: dict[str, Any] = {"style": self.styles.setdefault(mark.style, len(self.styles))}
        packed["curves"] = [
            (self._positions(x, panel.x), self._positions(y, panel.y)) for x, y in mark.curves
        ]
        if np.size(mark.shades):
            packed["shades"] = [self._array(row) for row in SHADES * np.asarray(mark.shades)]
        return packed

    def _positions(self, values: ArrayLike, axis: Axis) -> int:
        # The viewer clips at the axes. This bound is far enough out to keep the slopes of lines.
        return self._array(axis.steps * axis.share(values).clip(-10, 11))

    def _array(self, values: ArrayLike) -> int:
        if not np.isfinite(values).all():
            raise ValueError("a frame holds a value that is not finite")
        differences = np.diff(np.rint(values).astype(int), prepend=0)
        return self.arrays.setdefault(tuple(differences.tolist()), len(self.arrays))
