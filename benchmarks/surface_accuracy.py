"""Changing spectra: python benchmarks/surface_accuracy.py [study ...].

The studies of accuracy use shorter chains than the default; every time is that of a default fit.
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harder_surfaces import HARDER_FAMILIES
from later_surfaces import LATER_FAMILIES
from population import log_uniform
from surface_families import FAMILIES, Case, Family
from tables import save

import spectral
from spectral import TimeVaryingARMA

SEED = 1729  # no constant of the prior was tuned on these draws
SHORT: dict[str, Any] = {"draws": 100, "chains": 2}
TIMED_RUNS = 3
MOVING = TimeVaryingARMA(ma=[lambda u: 1.1 * np.cos(1.5 - np.cos(4 * np.pi * u))])
# The median errors of TVPsplinePSD on MOVING, quoted from its stored study.
PEER_ERRORS = {576: 0.144, 1152: 0.087, 2304: 0.056, 4608: 0.036, 9216: 0.024}


def draw_case(family: Family, rng: np.random.Generator) -> Case:
    """Draw a truth, and 500 to 2,000 values from it."""
    return family(int(log_uniform(500, 2000, rng)), rng)


def family_trial(family: Family, rng: np.random.Generator) -> dict[str, float]:
    """Compare one fit with its truth."""
    case = draw_case(family, rng)
    tv = spectral.fit_time_varying(case.x, rng=rng, **SHORT)
    u = (tv.times[:, None] + 1) / len(case.x)
    truth, (lower, upper) = case.density(u, tv.frequencies), tv.band(0.9)
    covered = (lower < truth) & (truth < upper)
    changes = tv.changes(0.9)
    gaps = np.abs(np.subtract.outer(np.array(case.changes) - 0.5, changes["time"].to_numpy()))
    found = gaps.min(axis=1, initial=np.inf) < tv.window
    held = [((changes["low"] < c - 0.5) & (c - 0.5 < changes["high"])).any() for c in case.changes]
    return {
        "error": np.mean(np.log(tv.median / truth) ** 2),
        "coverage": covered.mean(),
        "inside": covered[case.inside(u, tv.frequencies)].mean() if case.inside else np.nan,
        "width": np.log(upper / lower).mean(),
        "power_over_variance": tv.power().median.mean() / np.nanvar(case.x),
        "true_changes": len(case.changes),
        "found": found.sum(),
        "dated": sum(held),
        "listed": len(changes),
    }


def population(name: str, families: dict[str, Family], runs: int) -> None:
    """Fit series of each family, every one with a truth of its own."""
    rows = []
    for number, (label, family) in enumerate(families.items()):
        trials = spectral.monte_carlo(partial(family_trial, family), runs, rng=[SEED, runs, number])
        low, high = trials.pop("power_over_variance").quantile([0.1, 0.9])
        row = {"family": label, "runs": runs, "power_low": low, "power_high": high}
        rows.append(row | dict(trials.mean()))
        print(rows[-1], flush=True)
    save(rows, f"surface_{name}")


def moving_trial(n: int, rng: np.random.Generator) -> dict[str, float]:
    """Give the mean squared error of the log surface and its pointwise coverage, off the edges."""
    tv = spectral.fit_time_varying(MOVING.simulate(n, rng=rng), rng=rng, **SHORT)
    u, cycles = (tv.times + 1) / n, tv.frequencies / (2 * np.pi)
    truth, (lower, upper) = MOVING.spectral_density(u[:, None], tv.frequencies), tv.band(0.9)
    inner = np.ix_((u >= 0.1) & (u <= 0.85), (cycles >= 0.06) & (cycles <= 0.44))
    errors, covered = np.log(tv.median / truth) ** 2, (lower < truth) & (truth < upper)
    return {"error": errors[inner].mean(), "coverage": covered[inner].mean()}


def moving() -> None:
    """Run the time-varying MA(1) benchmark."""
    rows = []
    for n, peer in PEER_ERRORS.items():
        runs = 40 if n < 2000 else 25
        trials = spectral.monte_carlo(partial(moving_trial, n), runs, rng=[SEED, n])
        figures = {"error": trials["error"].median(), "coverage": trials["coverage"].mean()}
        rows.append({"n": n, "runs": runs, **figures, "peer_error": peer})
    save(rows, "surface_accuracy")


def timed(x: np.ndarray) -> dict[str, float]:
    """Give the CPU time of a default fit, and its verdict."""
    started = time.process_time()
    tv = spectral.fit_time_varying(x, rng=1)
    seconds = time.process_time() - started
    return {"seconds": seconds, "longest": seconds, "converged": tv.diagnostics.converged}


def speed() -> None:
    """Time default fits of the benchmark at several lengths, and of each family."""
    spectral.fit_time_varying(MOVING.simulate(100, rng=0), draws=20)  # load the code
    rng = np.random.default_rng(SEED)
    lengths = {1152: 7, 10_000: 1, 100_000: 1, 2**20: 1}
    series = {
        f"MA(1), n = {n:,}": [MOVING.simulate(n, rng=rng) for _ in range(runs)]
        for n, runs in lengths.items()
    }
    for name, family in (FAMILIES | HARDER_FAMILIES | LATER_FAMILIES).items():
        series[name] = [draw_case(family, rng).x for _ in range(TIMED_RUNS)]
    summaries = {"seconds": "median", "longest": "max", "converged": "sum"}
    rows = [
        {"series": name, "runs": len(each)} | dict(pd.DataFrame(map(timed, each)).agg(summaries))
        for name, each in series.items()
    ]
    save(rows, "surface_speed")


STUDIES: dict[str, Callable[[], None]] = {
    "tuned": partial(population, "tuned", FAMILIES | HARDER_FAMILIES, 40),
    "later": partial(population, "later", LATER_FAMILIES, 25),
    "moving": moving,
    "speed": speed,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", spectral.ConvergenceWarning)  # the table of times counts these
    for study in sys.argv[1:] or STUDIES:
        STUDIES[study]()
