"""From many trials to the posterior of the one spectral density that they share."""

from dataclasses import replace
from typing import Any

import numpy as np

from spectral.autoregression.levinson import squared_gain
from spectral.autoregression.trials import (
    fit_trials_pilot,
    run_signs,
    whiten_trials,
    whitened_trends,
)
from spectral.diagnostics import monitored_frequencies
from spectral.features.prior import FeatureSum
from spectral.features.sampler import FeatureSampler
from spectral.fitting.description import describe_dispersion, describe_records
from spectral.fitting.options import MOST_DRAWS, check_run, record_options, thread_count
from spectral.fitting.restoration import MOST_FREQUENCIES, traced_frequencies
from spectral.fitting.stationary import PARAMETERS_PER_DRAW
from spectral.fitting.trial_lines import find_trial_lines
from spectral.gaps.guessing import check_gaps
from spectral.likelihoods.dispersion import overdispersion, trials_inflation
from spectral.likelihoods.pooled import Bins, PooledLikelihood
from spectral.likelihoods.whitened import bin_edges
from spectral.model.draws import add_lines
from spectral.model.sampler import Problem
from spectral.periodograms import Spectrum
from spectral.posterior import Posterior
from spectral.samplers.running import run_to_convergence
from spectral.series import MAX_LENGTH, Detrend
from spectral.series.several import read_trials

MOST_PADDING = 32  # the grid of frequencies is at most this much finer than the longest trial's


def fit_trials(
    trials: Any,
    *,
    fs: float | str | None = None,
    time_unit: str | None = None,
    detrend: Detrend = "constant",
    chains: int = 4,
    draws: int = 1000,
    threads: int | None = None,
    rng: Any = None,
) -> Posterior:
    """Sample the posterior of one spectral density, from independent records of it.

    Each trial has its own mean. If their spectra differ, the posterior is that of the mean
    spectrum, weighted by length, and is wider to match. The prior is `FeatureSum`.

    Pure sinusoids are sought too. Each has one frequency, and its own amplitude and phase in every
    trial; its variance is the mean over trials. One that the trials cannot tell from a sharp
    resonance stays in the density, as a narrow peak.

    Parameters
    ----------
    trials : array_like of shape (trial, time), or a list of series
        Of any lengths from 16, at one sampling rate. NaN is a missing value. The trials of a
        DataFrame whose index holds times are its columns.
    fs, time_unit, detrend, chains, draws, threads, rng
        As in `fit`. A trend is removed from each trial.

    Returns
    -------
    Posterior
        Its ``frequencies`` start at one cycle in the longest trial, and lie closer together than
        that trial's Fourier frequencies.

    Warns
    -----
    ConvergenceWarning
        If the longest run still fails the checks.

    Examples
    --------
    >>> rhythm = spectral.ARMA(ar=[1.6, -0.95])
    >>> trials = [rhythm.simulate(50, rng=seed) for seed in range(30)]
    >>> post = spectral.fit_trials(trials, fs=100, time_unit="second", draws=100, rng=1)
    >>> round(post.peak().median)
    10
    """
    records = read_trials(trials, detrend, fs=fs, time_unit=time_unit)
    check_run(chains, draws, MOST_DRAWS, 2 * MOST_FREQUENCIES + PARAMETERS_PER_DRAW)
    threads = thread_count(threads)
    rows = records.values[0]
    seen = ~np.isnan(rows)
    check_gaps(~seen[records.inside])
    count = int(seen.sum())
    longest = rows.shape[1]

    degree = int(detrend == "linear")
    lines = find_trial_lines(rows, degree)
    if lines:
        rows = lines.refilled()
    pilot = lines.noise if lines else fit_trials_pilot(rows, degree)
    trends = whitened_trends(rows, pilot, degree)[1]
    errors = whiten_trials(rows, pilot)
    errors -= np.einsum("ir,irt->rt", np.einsum("irt,rt->ir", trends, errors), trends)

    signs = run_signs(seen)
    errors *= signs
    inflation = trials_inflation(errors, seen)
    # The noise that was put back serves the calibration, but is no data for the likelihood.
    left = lines.residuals * signs if lines else errors
    removed = (lines.basis.swapaxes(0, 1) if lines else trends) * signs

    padding = min(round(count / longest), MOST_PADDING, MAX_LENGTH // longest)
    size = longest * max(padding, 1)
    bins = Bins(size, bin_edges(pilot.polynomial, size))
    powers = bins.products(left, left).real / (2 * np.pi)
    worth = bins.worth(count, np.concatenate(removed))
    # Whitening removes a rhythm that outlasts a trial. Only the pilot has seen its variance.
    powers = np.where(bins.unresolved(pilot, longest), worth * pilot.variance / (2 * np.pi), powers)
    factors = overdispersion(errors, count, inflation.shape, bins.radians)
    pooled = bins.pooled(np.array([powers, worth]) / factors)
    likelihood = PooledLikelihood(errors[seen], pilot, bins, pooled[0], pooled[1], inflation)

    scale = float(records.scales[0])
    problem = Problem(likelihood, scale, None, chains, threads, np.random.default_rng(rng))
    monitored = monitored_frequencies(longest)
    units = records.units
    places = [f"{place:.3g} {units.frequency_unit}" for place in units.from_radians(monitored)]
    sampler = FeatureSampler(likelihood, problem)
    sampled, diagnostics = run_to_convergence(sampler, draws, lambda run: run(monitored), places)
    sampled = replace(sampled, tau=sampled.tau * scale**2)

    tops = lines.frequencies if lines else ()
    shown = traced_frequencies(pilot.polynomial, size, tops, first=size // longest)
    dots = np.interp(shown, bins.radians, powers / worth) / squared_gain(pilot.polynomial, shown)
    if lines:
        drawn = lines.draws(sampled.tau.shape, problem.rng)
        sampled = replace(sampled, lines=drawn * [1, scale**2, 1])
        add_lines(dots[None], shown, np.median(drawn, axis=(0, 1))[None])
    description = describe_records(records, detrend) | {
        "Likelihood": likelihood.describe(),
        "Prior": FeatureSum().describe(sampled),
        "Calibration": describe_dispersion([inflation], factors),
    }
    options = record_options(detrend, rng, fs=fs, time_unit=time_unit, chains=chains, draws=draws)
    periodogram = Spectrum(shown, dots * scale**2)
    return Posterior(sampled, units, shown, periodogram, diagnostics, options, description)
