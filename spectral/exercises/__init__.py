"""Checks of the book's coding exercises, which keep the answers out of sight.

The conditions are in the TOML files beside this one, a file for each chapter.
"""

import sys
import tomllib
import warnings
from importlib.resources import files
from typing import Any

import numpy as np


class NotYetRight(AssertionError):
    """An exercise's answer is missing or wrong. The message is a hint."""

    def _render_traceback_(self) -> list[str]:
        """Have Jupyter show the hint in place of a traceback."""
        return [str(self)]


def check(label: str) -> None:
    """Say whether the variables that an exercise asks for are right.

    Parameters
    ----------
    label
        The exercise's label. The call is printed in full at the end of each coding exercise.

    Raises
    ------
    NotYetRight
        If a variable is missing or wrong. Jupyter shows only the hint.
    ValueError
        If no exercise with a check has this label.

    Examples
    --------
    >>> try:
    ...     spectral.exercises.check("ex-first-raw")
    ... except AssertionError as hint:
    ...     print(hint)
    Not yet: `raw` is not defined. Run the cells above, and use the names in the question.
    """
    names = sys._getframe(1).f_globals | {"np": np, "spectral": sys.modules["spectral"]}
    for condition in _conditions(label):
        if hint := _objection(condition, names):
            raise NotYetRight(f"Not yet: {hint}")
    print("That is right.")


def _conditions(label: str) -> list[dict[str, str]]:
    """Read an exercise's conditions, each with its expression `holds` and its `hint`."""
    for file in files(__name__).iterdir():
        text = file.read_text(encoding="utf-8") if file.name.endswith(".toml") else ""
        if f"[[{label}]]" in text:
            return tomllib.loads(text)[label]
    raise ValueError(f"no exercise labelled {label!r} has a check")


def _objection(condition: dict[str, str], names: dict[str, Any]) -> str | None:
    """Give a hint unless the condition holds."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return None if eval(condition["holds"], names) else condition["hint"]
    except NameError as error:
        return (
            f"`{error.name}` is not defined. "
            "Run the cells above, and use the names in the question."
        )
    except Exception:  # an answer of the wrong kind can fail in any way, and the error may quote it
        return condition["hint"]
