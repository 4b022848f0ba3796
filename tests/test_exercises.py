"""A check says when an answer is right, and otherwise gives a hint and nothing more."""

import numpy as np
import pytest

from spectral import exercises

CONDITIONS = """
[[ex-tide]]
holds = "14.7 < tide < 14.9"
hint = "`tide` should be in days."

[[ex-tide]]
holds = "np.log(height) > spectral.ARMA().sd"
hint = "`height` should be in metres."
"""


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """Run the check of a made-up exercise, as a notebook that holds these names would."""
    (tmp_path / "tides.toml").write_text(CONDITIONS)
    monkeypatch.setattr(exercises, "files", lambda package: tmp_path)
    return lambda **names: exec("check('ex-tide')", {"check": exercises.check, **names})


def test_a_right_answer_is_told_so(answer, capsys):
    answer(tide=14.77, height=3)
    assert capsys.readouterr().out == "That is right.\n"


@pytest.mark.parametrize(
    ("names", "hint"),
    [
        ({}, "`tide` is not defined"),
        ({"tide": 14.77}, "`height` is not defined"),
        ({"tide": 354, "height": 0.1}, "`tide` should be in days."),
        ({"tide": "14.77"}, "`tide` should be in days."),
        ({"tide": None}, "`tide` should be in days."),
        ({"tide": np.nan}, "`tide` should be in days."),
        ({"tide": np.array([14.77, 14.78])}, "`tide` should be in days."),
        ({"tide": 14.77, "height": -1}, "`height` should be in metres."),
    ],
)
def test_any_other_answer_gets_the_first_hint_and_nothing_else(answer, capsys, names, hint):
    with pytest.raises(AssertionError) as raised:
        answer(**names)
    (shown,) = raised.value._render_traceback_()
    assert shown.startswith(f"Not yet: {hint}") and "14" not in shown
    assert raised.value.__context__ is None
    assert capsys.readouterr() == ("", "")


def test_an_unknown_label_is_refused():
    with pytest.raises(ValueError, match="no exercise labelled 'ex-first'"):
        exercises.check("ex-first")
