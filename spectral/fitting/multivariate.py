"""From channels that were recorded together to the posterior of their spectral density matrix."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from spectral.bands import Estimate
from spectral.diagnostics import monitored_frequencies
from spectral.fitting.channel_lines import ChannelLines
from spectral.fitting.description import describe_dispersion, describe_records
from spectral.fitting.options import MOST_DRAWS, check_run, record_options, thread_count
from spectral.fitting.restoration import traced_frequencies
from spectral.model.draws import add_lines
from spectral.model.sampler import Problem
from spectral.multivariate.atoms import SOURCE
from spectral.multivariate.likelihood import CrossLikelihood, check_records
from spectral.multivariate.lines import LineDraws, unit_diagonal
from spectral.multivariate.posterior import MultivariatePosterior
from spectral.multivariate.sampler import MatrixSampler, monitored_powers
from spectral.samplers.running import run_to_convergence
from spectral.series import Detrend
from spectral.series.several import read_channels
from spectral.units import Array

MOST_FREQUENCIES = 512  # on the grid of a result; each holds a whole matrix
NUMBERS_PER_CHANNEL = 3000  # in a draw, roughly, with the copies that sampling makes


def fit_multivariate(
    x: Any,
    *,
    fs: float | str | None = None,
    time_unit: str | None = None,
    detrend: Detrend = "constant",
    chains: int = 4,
    draws: int = 1000,
    threads: int | None = None,
    rng: Any = None,
) -> MultivariatePosterior:
    """Sample the posterior of the spectral density matrix of 2 to 16 stationary channels.

    Each channel is a filtered sum of the ones before it, plus noise whose density has the prior
    `FeatureSum`. Each filter is a random sum of delayed taps and bands, and may be 0. The order of
    the channels is chosen from the data, so the one in which you give them does not matter.

    Pure sinusoids are sought in each channel, as `fit` and `fit_trials` seek them. They are added
    to the matrix as narrow bell curves, so coherence and phase can be read at them.

    Parameters
    ----------
    x : DataFrame, array of shape (time, channel) or (trial, time, channel), or list or dict
        A list or dict holds one series for each channel, or a list holds one table for each trial.
        Up to half of a channel may be missing, and those values are sampled. The record is cut to
        the times at which all channels have begun and none has ended.
    fs, time_unit, detrend, chains, draws, threads, rng
        As in `fit`. A trend is removed from each channel of each trial.

    Returns
    -------
    MultivariatePosterior

    Raises
    ------
    ValueError
        If a channel is constant, a copy or a sum of others, or if their times do not align.

    Warns
    -----
    ConvergenceWarning
        If the longest run still fails the checks.

    Examples
    --------
    >>> x = spectral.VARMA(covariance=[[1, 0.9], [0.9, 1]]).simulate(1024, rng=1)
    >>> mv = spectral.fit_multivariate(x, draws=100, rng=1)
    >>> round(mv.coherence(0, 1).mean().median, 1)
    0.8
    """
    records = read_channels(x, detrend, fs=fs, time_unit=time_unit)
    check_run(chains, draws, MOST_DRAWS, NUMBERS_PER_CHANNEL * len(records.names))
    threads = thread_count(threads)
    generator = np.random.default_rng(rng)

    check_records(records)
    degree = int(detrend == "linear")
    lines = ChannelLines(records, degree)
    likelihood = CrossLikelihood(records, lines.rests, lines.frequencies, degree, generator)
    problem = Problem(likelihood.noises[0], 1.0, None, chains, threads, generator)
    n = records.values.shape[-1]
    sampler = MatrixSampler(likelihood, problem, monitored_frequencies(n))
    monitored = partial(monitored_powers, radians=sampler.monitored)
    sampled, diagnostics = run_to_convergence(sampler, draws, monitored)
    noise = sampled.matrix(lines.frequencies, np.argsort(likelihood.order).tolist())
    drawn = lines.draws(unit_diagonal(noise).mean(axis=(0, 1)), (chains, draws), generator)
    sampled = replace(sampled, lines=drawn.take(likelihood.order))

    padding = likelihood.bins.size // likelihood.filtered.shape[-1]
    polynomials = likelihood.filters.polynomials
    shown = traced_frequencies(
        polynomials, n * padding, lines.frequencies, padding, MOST_FREQUENCIES
    )
    atoms = np.sum([np.sum(each[..., SOURCE] >= 0, axis=-1) for each in sampled.atoms], axis=0)
    order = ", ".join(str(records.names[place]) for place in likelihood.order)
    description = describe_records(records, detrend) | {
        "Likelihood": likelihood.describe(),
        "Prior": f"channels in the order {order}; atoms {Estimate(atoms.astype(float), 'atoms')}",
        "Calibration": describe_dispersion(list(likelihood.inflations), likelihood.factors),
    }
    return MultivariatePosterior(
        sampled,
        records.names,
        likelihood.order,
        records.units,
        diagnostics,
        record_options(detrend, rng, fs=fs, time_unit=time_unit, chains=chains, draws=draws),
        shown,
        _periodograms(likelihood, sampled.lines, shown),
        description,
    )


def _periodograms(likelihood: CrossLikelihood, lines: LineDraws, radians: Array) -> Array:
    """Give each channel's periodogram, with its filter divided out, at the nearest frequencies."""
    bins = likelihood.bins
    nearest = np.rint(radians / bins.radians[0]).astype(int).clip(1, len(bins.radians)) - 1
    powers = [bins.products(rows, rows).real[nearest] for rows in likelihood.filtered]
    worth = likelihood.seen.sum() / bins.size
    dots = powers * np.abs(likelihood.filters.inverses(radians)) ** 2 / (2 * np.pi * worth)
    add_lines(dots, radians, np.median(np.concatenate(lines.bells), axis=0))
    return dots
