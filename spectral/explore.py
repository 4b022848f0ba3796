"""The views behind the book's sliders.

A view draws on a pair of axes and returns the numbers that its picture shows. `show` draws it at
chosen settings, and `sliders` makes it live. Only `sliders` needs ipywidgets.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from spectral.bernstein.prior import BernsteinDirichlet
from spectral.common.plots import TRUTH_STYLE
from spectral.consistency import CURVE_POINTS, distance, restricted_fit
from spectral.innovations import cantor
from spectral.local import (
    autocorrelation_moment,
    local_autocorrelation,
    moment_limits,
    table_one_process,
)
from spectral.simulation.processes import ARMA
from spectral.units import Array

Readings = dict[str, float]
View = Callable[..., Readings]

FREQUENCY = "frequency (radians)"
# Short enough for a slider to answer quickly.
SHORT_RUN: dict[str, Any] = {"draws": 200, "chains": 2, "threads": 1}


def prior(axes: Any, *, order: int = 20, precision: float = 1) -> Readings:
    """Draw random Bernstein polynomials, and their standard deviation beside its formula.

    Returns
    -------
    dict of float
        The draws' ``sd at ½``, ``its formula``, and the formula's value ``at 0``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from spectral import explore
    >>> readings = explore.prior(Figure().subplots(1, 2), order=5, precision=3)
    >>> round(float(readings["at 0"]), 2)
    1.0
    """
    from scipy.stats import beta

    law = BernsteinDirichlet(interval=(0, 1), precision=precision)
    x = CURVE_POINTS / np.pi
    curves = law.sample(CURVE_POINTS, 2000, order=order, rng=1)
    j = np.arange(1, order + 1)[:, None]
    bumps = beta.pdf(x, j, order - j + 1)
    exact = np.sqrt(((bumps**2).mean(axis=0) - 1).clip(0) / (precision + 1))

    axes[0].plot(x, curves[:6].T, linewidth=1)
    axes[0].axhline(1, color="black", linestyle=":")
    axes[0].set(xlabel="x = λ/π", ylabel="six draws of b(x)", ylim=(0, 6))
    axes[1].plot(x, curves.std(axis=0), label="2,000 draws")
    axes[1].plot(x, exact, color="black", linestyle="--", label="formula")
    axes[1].set(xlabel="x = λ/π", ylabel="standard deviation", ylim=(0, max(2, 1.3 * exact[0])))
    axes[1].legend(loc="upper center")
    middle = len(x) // 2
    return {"sd at ½": curves[:, middle].std(), "its formula": exact[middle], "at 0": exact[0]}


def _cycle(frequency: float, damping: float) -> ARMA:
    """Give the AR(2) whose roots have this angle and modulus."""
    return ARMA(ar=[2 * damping * np.cos(frequency), -(damping**2)])


CYCLE = _cycle(1.0, 0.9)
CYCLE_MODELS = {
    "right": CYCLE,
    "too blunt": _cycle(1.0, 0.6),
    "misplaced": _cycle(2.0, 0.8),
    "white": ARMA(),
}


def trust(axes: Any, *, delta: float = 1, model: str = "right", record: int = 1) -> Readings:
    """Fit 256 values of a noisy cycle; draw the posterior, and what is left to the polynomial.

    Returns
    -------
    dict of float
        The mean ``log error`` of the median and ``log width`` of the band, and the ``median K``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from spectral import explore
    >>> readings = explore.trust(Figure().subplots(1, 2), model="right")
    >>> bool(readings["log error"] < 0.5)
    True
    """
    x = CYCLE.simulate(256, rng=record)
    working = CYCLE_MODELS[model]
    post = restricted_fit(x, None, working_model=working, delta=delta, rng=record, **SHORT_RUN)
    at = post.frequencies
    lower, upper = post.band(0.9)
    true = CYCLE.spectral_density(at)
    guess = working.spectral_density(at)

    for ax, divisor in zip(axes, [np.ones_like(at), guess**delta], strict=True):
        ax.fill_between(at, lower / divisor, upper / divisor, alpha=0.3, linewidth=0)
        ax.plot(at, post.median / divisor, color="black", label="median")
        ax.plot(at, true / divisor, **TRUTH_STYLE)
    axes[0].plot(at, guess, "C1--", label="working model")
    axes[0].set(xlabel=FREQUENCY, ylabel="density f", yscale="log", ylim=(0.005, 200))
    axes[1].set(xlabel=FREQUENCY, ylabel="polynomial τb", yscale="log", ylim=(0.005, 200))
    axes[0].legend(loc="upper right", labelspacing=0.2)
    return {
        "log error": np.abs(np.log(post.median / true)).mean(),
        "log width": np.log(upper / lower).mean(),
        "median K": np.median(post.draws.mixtures.orders),
    }


RED_NOISE = ARMA(ar=[0.3], innovations=cantor)
RED_MODELS = {"right": ARMA(ar=[0.3]), "white": ARMA(), "wrong": ARMA(ar=[-0.3])}
BOUNDS = (0.02, 2)  # the theorem's m and M
RADIUS = 0.07  # of the ball round the truth
LONGEST = 4096  # every shorter record is the start of this one


def consistency(axes: Any, *, n: int = 256, model: str = "wrong", record: int = 1) -> Readings:
    """Fit the first `n` values of one record; draw the posterior against a ball round the truth.

    Returns
    -------
    dict of float
        The posterior ``mass outside`` the ball, and the median ``distance`` from the truth.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from spectral import explore
    >>> readings = explore.consistency(Figure().subplots(1, 2), n=64)
    >>> readings["mass outside"] > 0.5
    True
    """
    x = RED_NOISE.simulate(max(n, LONGEST), rng=record)[:n]
    post = restricted_fit(x, BOUNDS, working_model=RED_MODELS[model], rng=record, **SHORT_RUN)
    true = RED_NOISE.spectral_density(CURVE_POINTS)
    distances = distance(post, RED_NOISE)

    curves = np.vstack(list(post.density(CURVE_POINTS)))
    for curve, gap in zip(curves[::10], distances.draws.ravel()[::10], strict=True):
        axes[0].plot(CURVE_POINTS, curve, "C0-" if gap < RADIUS else "C1--", linewidth=0.5)
    axes[0].fill_between(CURVE_POINTS, true - RADIUS, true + RADIUS, color="0.88")
    axes[0].plot(CURVE_POINTS, true, **TRUTH_STYLE)
    axes[0].set(xlabel=FREQUENCY, ylabel="density f", ylim=(0, 0.6))
    axes[1].ecdf(distances.draws.ravel(), complementary=True, color="black")
    axes[1].axvspan(0, RADIUS, color="0.88")
    axes[1].set(xlabel="radius r", ylabel="mass outside the ball", xlim=(0, 0.35))
    return {"mass outside": distances.probability_above(RADIUS), "distance": distances.median}


WINDOWS = (6, 8, 12, 16, 24, 32, 48, 64, 100)
SERIES = 200  # a coverage of 90% then has a standard error of 2%
SHOWN = 40  # of their intervals


def predicted_coverage(limits: Any, window: int) -> float:
    """Give the coverage of paper 2's 90% interval that `moment_limits` predicts, ignoring bias.

    Returns
    -------
    float

    Examples
    --------
    >>> from spectral import explore
    >>> process = spectral.table_one_process(0.5)
    >>> limits = spectral.moment_limits(process, spectral.autocorrelation_moment(1))
    >>> round(explore.predicted_coverage(limits, 12), 1)
    0.9
    """
    from scipy.stats import chi2

    return float(chi2.cdf(2 * np.pi * chi2.ppf(0.9, 1) / limits.ratio_weights(window), 1))


def window(axes: Any, *, window: int = 12, n: int = 1000) -> Readings:
    """Draw paper 2's 90% intervals for many series, and their coverage beside its prediction.

    Returns
    -------
    dict of float
        The coverage: ``predicted`` and measured for the ``published`` rule, and for the ``cosine``
        test, which is quick enough for a slider.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from spectral import explore
    >>> readings = explore.window(Figure().subplots(1, 2), window=64, n=250)
    >>> bool(readings["published"] < 0.7 < readings["cosine"])
    True
    """
    process = table_one_process(0.5)
    limits = moment_limits(process, autocorrelation_moment(1), fourth_cumulant=2 * np.pi)
    records = [process.simulate(n, rng=seed) for seed in range(SERIES)]

    def intervals(method: str) -> tuple[Array, Array, Any]:
        fits = (local_autocorrelation(x, window=window, method=method) for x in records)
        low, high = np.transpose([fit.confidence_interval(0.9) for fit in fits])
        return low, high, (low < limits.theta) & (limits.theta < high)

    low, high, hit = intervals("published")
    _, _, cosine_hit = intervals("cosine")
    shares = {"published": hit.mean(), "cosine": cosine_hit.mean()}
    _draw_intervals(axes[0], low[:SHOWN], high[:SHOWN], hit[:SHOWN], limits.theta)
    lengths = range(min(WINDOWS), max(WINDOWS) + 1, 2)
    predicted = [predicted_coverage(limits, each) for each in lengths]
    axes[1].plot(lengths, predicted, color="black", label="predicted")
    for (name, share), marker in zip(shares.items(), ["C1o", "C2s"], strict=True):
        error = 2 * np.sqrt(share * (1 - share) / SERIES)
        axes[1].errorbar(window, share, error, fmt=marker, capsize=3, label=name)
    axes[1].axhline(0.9, color="0.5", linestyle=":")
    axes[1].set(xlabel="window N", ylabel="coverage", ylim=(0.2, 1.02))
    axes[1].legend(loc="lower left", labelspacing=0.2)
    return {"predicted": predicted_coverage(limits, window)} | shares


def _draw_intervals(ax: Any, low: Array, high: Array, hit: Any, truth: float) -> None:
    """Draw intervals side by side, with those that miss the truth in bold."""
    colours = np.where(hit, "C0", "C1")
    widths = np.where(hit, 1, 2.5)
    ax.vlines(range(len(hit)), low, high, colors=colours, linewidths=widths)
    ax.axhline(truth, **TRUTH_STYLE | {"linewidth": 1})
    ax.set(xlabel="series", ylabel="lag-1 autocorrelation", ylim=(-0.25, 0.45))


RECORDS = (1, 2, 3)
POSITIONS: dict[View, dict[str, tuple[Any, ...]]] = {
    prior: {"order": (2, 5, 10, 20, 50, 100, 200), "precision": (0.2, 0.5, 1, 2, 5, 20, 50)},
    trust: {"delta": (0, 0.25, 0.5, 0.75, 1), "model": tuple(CYCLE_MODELS), "record": RECORDS},
    consistency: {
        "n": (64, 128, 256, 512, 1024, 2048, LONGEST),
        "model": tuple(RED_MODELS),
        "record": RECORDS,
    },
    window: {"window": WINDOWS, "n": (250, 1000, 4000)},
}


def show(view: View, *settings: dict[str, Any]) -> None:
    """Draw a view once for each dict of settings, one below another, and print its readings.

    Examples
    --------
    The patch only keeps a window from opening.

    >>> from unittest.mock import patch
    >>> import matplotlib.pyplot as plt
    >>> from spectral import explore
    >>> with patch.object(plt, "show", plt.close):
    ...     explore.show(explore.prior, {"order": 1})
               sd at ½  its formula  at 0
    order = 1      0.0          0.0   0.0
    """
    import matplotlib.pyplot as plt

    settings = settings or ({},)
    figure = plt.figure(figsize=(7, 2.7 * len(settings)), layout="constrained")
    readings = {}
    for row, setting in zip(figure.subfigures(len(settings), squeeze=False), settings, strict=True):
        title = ", ".join(f"{name} = {value}" for name, value in setting.items())
        row[0].suptitle(title, fontsize="medium")
        readings[title] = view(row[0].subplots(1, 2), **setting)
    print(pd.DataFrame(readings).T.round(2))
    plt.show()


def sliders(view: View) -> Any:
    """Give a Jupyter widget that redraws a view each time one of its sliders is released.

    Returns
    -------
    ipywidgets.interactive
        A notebook shows it when it is the last value of a cell.

    Examples
    --------
    The patches only keep the widget from drawing and printing outside a notebook.

    >>> from unittest.mock import patch
    >>> from spectral import explore
    >>> with patch.object(explore, "show", return_value=None), patch("sys.stdout"):
    ...     widget = explore.sliders(explore.prior)
    >>> [slider.description for slider in widget.children[:-1]]
    ['order', 'precision']
    """
    from ipywidgets import SelectionSlider, interactive

    start = inspect.signature(view).parameters
    controls = {
        name: SelectionSlider(options=options, value=start[name].default, continuous_update=False)
        for name, options in POSITIONS[view].items()
    }
    widget = interactive(lambda **setting: show(view, setting), **controls)
    widget.children[-1].layout.min_height = "340px"  # so that the page does not jump
    return widget
