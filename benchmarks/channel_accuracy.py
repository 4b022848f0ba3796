"""Several channels and many trials: python benchmarks/channel_accuracy.py [study ...]."""

import sys
import time
import warnings
from collections.abc import Callable
from itertools import combinations
from types import SimpleNamespace
from typing import Any

import channel_families
import line_families
import numpy as np
import pandas as pd
import trial_families
from numpy.typing import NDArray
from scores import score_bands
from tables import save

import spectral
from spectral.multivariate.curves import wrapped
from spectral.units import Array

SEED = 1618  # no constant was tuned on these draws
# Short runs, for the sake of many. They add Monte Carlo error, so the full length does no worse.
RUN: dict[str, Any] = {"chains": 2, "draws": 150, "threads": 1}
LEAST_FOR_PHASE = 0.05  # the true squared coherence from which a phase is scored
NEGLIGIBLE = 1e-12  # a true squared coherence below this is rounding error
BEST_PUBLISHED = {"VAR(2)": (0.095, 0.072, 0.055), "VMA(1)": (0.117, 0.086, 0.065)}


def squared_coherence(matrix: NDArray, a: int, b: int) -> Array:
    """Give that of a matrix, or the partial one of its inverse."""
    values = spectral.cross.coherence(matrix, a, b)
    return np.where(values < NEGLIGIBLE, 0, values)


def holds(curve: Any, truth: Array) -> NDArray[np.bool_]:
    """Tell where the 90% pointwise band holds the truth."""
    lower, upper = curve.band()
    return (np.where(lower < NEGLIGIBLE, 0, lower) <= truth) & (truth <= upper)


def score_matrix(process: Any, mv: Any) -> dict[str, float]:
    """Average the coverage of the 90% bands over frequencies and pairs."""
    truth = process.spectral_density(mv.frequencies)
    rows = []
    for a, b in combinations(mv.channels, 2):
        true = squared_coherence(truth, a, b)
        curve = mv.coherence(a, b)
        clear = true > LEAST_FOR_PHASE
        row = {"coherence": holds(curve, true).mean()}
        if clear.any():
            row["where_coherent"] = holds(curve, true)[clear].mean()
            row["phase"] = mv.phase(a, b).covers(np.angle(truth[:, a, b]))[clear].mean()
        if len(mv.channels) > 2:
            partial = squared_coherence(np.linalg.inv(truth), a, b)
            row["partial"] = holds(mv.partial_coherence(a, b), partial).mean()
        row["error"] = np.sqrt(np.mean((curve.median - true) ** 2))
        row["any"] = float(curve.probability() > 0.95)
        rows.append(row)
    own = np.mean([holds(mv[a], truth[:, a, a].real) for a in mv.channels])
    return dict(pd.DataFrame(rows).mean()) | {"density": float(own)}


def family_scores(family: Callable, runs: int, seed: list[int]) -> pd.DataFrame:
    """Fit a new truth of a random length in each run."""
    rows = []
    for k in range(runs):
        rng = np.random.default_rng([*seed, k])
        process = family(rng)
        x = process.simulate(int(rng.choice(channel_families.LENGTHS)), rng=rng)
        rows.append(score_matrix(process, spectral.fit_multivariate(x, rng=rng, **RUN)))
    return pd.DataFrame(rows)


def coverage(population: str, runs: int = 20, seed: int = SEED) -> list[dict[str, Any]]:
    """Score each family of a population, with the Monte Carlo error of the coherence's coverage."""
    rows = []
    for number, (name, family) in enumerate(getattr(channel_families, population).items()):
        count = runs * (3 if family is channel_families.independent else 1)  # these are quick
        scores = family_scores(family, count, [seed, len(population), number])
        spread = {"standard_error": scores["coherence"].sem()}
        rows.append({"family": name, "runs": count} | dict(scores.mean()) | spread)
    return rows


def published(runs: int = 30, seed: int = SEED) -> list[dict[str, Any]]:
    """Measure the root mean square of the Frobenius norm on the field's six cells."""
    rows: list[dict[str, Any]] = []
    for name, process in {"VAR(2)": channel_families.VAR2, "VMA(1)": channel_families.VMA1}.items():
        for n, best in zip((256, 512, 1024), BEST_PUBLISHED[name], strict=True):
            errors = []
            for k in range(runs):
                rng = np.random.default_rng([seed, len(rows), k])
                mv = spectral.fit_multivariate(process.simulate(n, rng=rng), rng=rng, **RUN)
                misses = np.abs(mv.median - process.spectral_density(mv.frequencies)) ** 2
                errors.append(np.sqrt(misses.sum(axis=(1, 2)).mean()))
            row = {"process": name, "n": n, "runs": runs, "error": np.mean(errors)}
            row |= {"standard_error": pd.Series(errors).sem(), "best_published": best}
            rows.append(row | {"ratio": np.mean(errors) / best})
    return rows


def score_line(case: line_families.Case, mv: Any) -> dict[str, float]:
    """Tell whether the 90% intervals hold the truth about a line."""

    def inside(draws: Array, truth: float) -> float:
        low, high = np.quantile(draws, [0.05, 0.95])
        return float(low <= truth <= high)

    at = case.frequency
    n = case.x.shape[1]
    band = at + np.array([-1, 1]) * 4 * np.pi / n
    around = (
        case.noise.spectral_density(np.linspace(band[0], band[1], 21)).mean(axis=0).diagonal().real
    )
    powers = case.variances + 2 * np.ptp(band) * around
    estimates = [mv[a].power(*band) for a in (0, 1)]
    row = {
        "found": float(np.any(np.abs(mv[0].sinusoids().frequency - at) < np.pi / n)),
        "power": np.mean([inside(estimates[a].draws, powers[a]) for a in (0, 1)]),
        "power_error": np.abs(np.log([each.median for each in estimates] / powers)).mean(),
        "any": float(mv.coherence(0, 1).probability(*band) > 0.95),
    }
    if abs(case.coherency) > LEAST_FOR_PHASE:
        # The top of the line's bell curve, as the fit draws it, and the noise beneath.
        sizes = np.sqrt(case.variances * n / (2 * np.pi * np.sqrt(2 * np.pi)))
        line = np.outer(sizes, sizes) * [[1, case.coherency], [np.conj(case.coherency), 1]]
        truth = line + case.noise.spectral_density(np.array([at]))
        row["coherence"] = inside(
            mv.coherence(0, 1).density([at]), squared_coherence(truth, 0, 1)[0]
        )
        row["phase"] = inside(wrapped(mv.phase(0, 1).density([at]) - np.angle(truth[0, 0, 1])), 0)
        turns = mv.delay(0, 1, *band).draws * at + np.angle(case.coherency)
        row["delay"] = inside(wrapped(turns), 0)
    return row


def lines(population: str, runs: int = 20, seed: int = SEED) -> list[dict[str, Any]]:
    """Score each family of records that hold a sinusoid."""
    rows = []
    for number, (name, family) in enumerate(getattr(line_families, population).items()):
        scores = []
        for k in range(runs):
            rng = np.random.default_rng([seed, len(population), number, k])
            case = family(rng)
            scores.append(score_line(case, spectral.fit_multivariate(case.x, rng=rng, **RUN)))
        rows.append({"family": name, "runs": runs} | dict(pd.DataFrame(scores).mean()))
    return rows


def trials(population: str, runs: int = 50, seed: int = SEED) -> list[dict[str, Any]]:
    """Score `fit_trials` against the mean spectrum, overall and where that is near its top."""
    rows = []
    for name, family in getattr(trial_families, population).items():
        scores = []
        for k in range(runs):
            rng = np.random.default_rng([seed, k])
            records, density = family(rng)
            call: Any = spectral.fit if len(records) == 1 else spectral.fit_trials
            post = call(records[0] if len(records) == 1 else records, rng=rng, **RUN)
            truth = density(post.frequencies)
            top = holds(post, truth)[truth > truth.max() / 3].mean()
            process: Any = SimpleNamespace(spectral_density=density)
            scores.append(score_bands(process, post) | {"near_top": top})
        means = pd.DataFrame(scores).mean()[["pointwise", "near_top", "uniform", "error"]]
        rows.append({"family": name, "runs": runs} | dict(means))
    return rows


def ratios(runs: int = 15, seed: int = SEED) -> list[dict[str, Any]]:
    """Count how often the 95% uniform band of a ratio leaves out 1, for two halves of a study."""
    rows = []
    for name, family in trial_families.TUNED.items():
        alarms = []
        for k in range(runs if family is not trial_families.one_long_record else 0):
            rng = np.random.default_rng([seed, 1, k])
            records = family(rng)[0]
            first, second = (spectral.fit_trials(records[j::2], rng=rng, **RUN) for j in (0, 1))
            lower, upper = first.ratio(second).band(0.95, uniform=True)
            alarms.append(np.any((lower > 1) | (upper < 1)))
        rows += [{"family": name, "runs": runs, "false_alarms": np.mean(alarms)}] if alarms else []
    return rows


STUDIES: dict[str, Callable[[], list[dict[str, Any]]]] = {
    "channels_published": published,
    "channels_tuned": lambda: coverage("TUNED"),
    "channels_unseen": lambda: coverage("UNSEEN", runs=12),
    "channels_later": lambda: coverage("LATER", runs=16),
    "lines_tuned": lambda: lines("TUNED"),
    "lines_later": lambda: lines("LATER", runs=12),
    "trials_tuned": lambda: trials("TUNED"),
    "trials_unseen": lambda: trials("UNSEEN", runs=30),
    "trials_ratio": ratios,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", spectral.ConvergenceWarning)
    for study in sys.argv[1:] or STUDIES:
        started = time.process_time()
        save(STUDIES[study](), study)
        print(f"{study}: {time.process_time() - started:.0f} CPU seconds", flush=True)
