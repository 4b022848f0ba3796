"""Find the pure sinusoids that trials share, and tell them from resonances.

In a short trial a sharp resonance looks much like a sinusoid. But its amplitude and phase drift,
which leaves skirts beside the peak, and if it is Gaussian its amplitudes follow Rayleigh's law from
trial to trial. A peak stays in the density unless the trials give evidence that it is a line.
"""

import numpy as np

from spectral.autoregression.model import Autoregression
from spectral.autoregression.trials import fit_trials_pilot, pooled_burg
from spectral.fitting.lines import END_STEPS
from spectral.likelihoods.waves import Waves
from spectral.units import Array

MOST_LINES = 16  # bounds the time and the memory
VALUES_PER_LINE = 8  # of a typical trial, so that most of it is left for the noise
SEARCHES = 2  # the second finds what strong lines hid
PADDING = 4
NEARBY_STEPS = 10  # Fourier steps either way, whose median is a peak's surroundings
LEAST_SEPARATION = 2  # in Fourier steps; anything nearer may be a skirt
LEAST_HEIGHT = 1.5  # over its surroundings; many trials make any ripple significant
FALSE_ALARMS = 1e-3  # of each test
# A drift's energy in the k-th half cycle of a trial falls like 1/k², so these hold mostly noise.
NOISE_HALF_CYCLES = (4, 5, 6, 7)
# The skirts, as a share of the peak. A resonance that decays by e in m/x values has x/5 in trials
# of m. So these are what it has if it rings for 10 trials, and for 100.
NARROW_SHARE = 0.02
NEGLIGIBLE_SHARE = 0.002
CONFIDENCE = 0.95  # of the upper bound on that share


def find_trial_lines(rows: Array, degree: int) -> Waves | None:
    """Fit the sinusoids, if there are any, to trials with trends of this degree and NaN in gaps."""
    typical = typical_length(rows)
    room = min(MOST_LINES, int(typical) // VALUES_PER_LINE)
    frequencies = np.empty(0)
    rest = rows
    fit = None
    for _ in range(SEARCHES):
        found = _candidates(rest, frequencies, 2 * np.pi / typical)[: room - len(frequencies)]
        if not found:
            break
        fit = rough_fit(rows, degree, np.r_[frequencies, found]).refined()
        frequencies = fit.frequencies
        rest = fit.remainder()
    while fit is not None:
        kept = [line for line in range(len(fit.frequencies)) if _is_line(fit, line)]
        if len(kept) == len(fit.frequencies):
            noise = fit_trials_pilot(fit.refilled(), degree)
            return Waves(rows, degree, np.sort(fit.frequencies), noise).refined()
        fit = rough_fit(rows, degree, fit.frequencies[kept]).refined() if kept else None
    return None


def typical_length(rows: Array) -> float:
    """Give the length of the trial in which a value lies, on average."""
    spans = _spans(rows)
    return float(np.average(spans, weights=spans))


def _spans(rows: Array) -> Array:
    """Give the length of each trial, gaps included."""
    return rows.shape[1] - np.argmax(~np.isnan(rows[:, ::-1]), axis=1)


def _half_turn(rows: Array) -> Array:
    """Give angles that run from 0 to π over each trial."""
    return np.pi * (np.arange(rows.shape[1]) + 0.5) / _spans(rows)[:, None]


def _effective_trials(counts: Array) -> float:
    """Give the number of equally long trials that these are worth."""
    return counts.sum() ** 2 / np.sum(counts**2)


def _candidates(rows: Array, taken: Array, step: float) -> list[float]:
    """Give the peaks that stand out of the pooled, tapered periodogram, the highest first."""
    from scipy.ndimage import maximum_filter1d, median_filter
    from scipy.special import gammainccinv

    length = rows.shape[1]
    tapered = np.nan_to_num(rows) * np.sin(_half_turn(rows)) ** 2
    power = np.sum(np.abs(np.fft.rfft(tapered, PADDING * length)) ** 2, axis=0)
    radians = np.linspace(0, np.pi, len(power))
    reach = round(step / radians[1])
    around = median_filter(power, 2 * NEARBY_STEPS * reach + 1, mode="mirror")
    trials = _effective_trials(np.sum(~np.isnan(rows), axis=1))
    chance = gammainccinv(trials, FALSE_ALARMS / length) / gammainccinv(trials, 0.5)
    is_peak = power == maximum_filter1d(power, 2 * reach + 1)
    is_peak &= power > max(chance, LEAST_HEIGHT) * around
    is_peak &= np.minimum(radians, np.pi - radians) >= END_STEPS * step * (1 - 1e-9)
    found: list[float] = []
    for frequency in radians[is_peak][np.argsort(-power[is_peak])][: 2 * MOST_LINES]:
        if np.all(np.abs(np.r_[taken, found] - frequency) >= LEAST_SEPARATION * step * (1 - 1e-9)):
            found.append(frequency)
    return found


def rough_fit(rows: Array, degree: int, frequencies: Array) -> Waves:
    """Fit lines in AR(1) noise, which tames a steep spectrum but cannot hide any skirts."""
    plain = Waves(rows, degree, frequencies, Autoregression(np.empty(0)))
    return Waves(rows, degree, frequencies, pooled_burg(plain.remainder(), 1))


def _is_line(fit: Waves, line: int) -> bool:
    """Ask for two of three: steady amplitudes, no significant skirts, and a low bound on them."""
    from scipy.special import fdtri, gammaincinv

    trials = _effective_trials(fit.counts)
    peak = fit.energies()[line].mean()
    skirts = _drift_energy(fit, line, 1)
    noise = np.mean([_drift_energy(fit, line, k) for k in NOISE_HALF_CYCLES])
    freedom = 2 * trials, 2 * trials * len(NOISE_HALF_CYCLES)
    if peak <= noise * max(fdtri(*freedom, 1 - FALSE_ALARMS), LEAST_HEIGHT):
        return False
    bare = skirts < noise * fdtri(*freedom, 1 - FALSE_ALARMS)
    most_skirts = skirts * trials / gammaincinv(trials, 1 - CONFIDENCE) - min(noise, skirts)
    share = most_skirts / (peak - noise)
    signs = [_is_steady(fit, line), bare, share < NARROW_SHARE]
    return bool(sum(signs) >= 2 or share < NEGLIGIBLE_SHARE)


def _drift_energy(fit: Waves, line: int, half_cycles: int) -> float:
    """Give the residuals' energy in a line whose amplitude swings so often in each trial.

    For white noise its mean is the variance, however much of that swing the terms have taken.
    """
    swing = fit.seen * np.cos(half_cycles * _half_turn(fit.rows[: len(fit.seen)]))
    probes = [fit.projected(swing * wave) for wave in fit.waves[line]]
    energy = sum(np.mean(np.sum(probe * fit.residuals, axis=1) ** 2) for probe in probes)
    return float(energy / sum(np.mean(np.sum(probe**2, axis=1)) for probe in probes))


def _is_steady(fit: Waves, line: int) -> bool:
    """Tell whether the amplitudes are more alike than Rayleigh's, by Bartlett's statistic."""
    from scipy.special import chdtr

    long_enough = fit.counts >= np.median(fit.counts) / 2  # the others' amplitudes are noisy
    squares = np.sum(fit.pairs[line, long_enough] ** 2, axis=1)
    count = len(squares)
    spread = np.log(squares.mean()) - np.log(squares).mean()
    statistic = 2 * count * spread / (1 + (count + 1) / (6 * count))
    return bool(count > 1 and chdtr(count - 1, statistic) < FALSE_ALARMS)
