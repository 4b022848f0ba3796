"""Gibbs sampling for several channels: each one's transfer functions and noise density in turn.

The noise densities are left to the default's sampler. The constants here set how fast the chains
mix, and not where they go.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from spectral.common.compiled import coarse
from spectral.features.chain import Moves
from spectral.features.sampler import (
    BLIND_SHARE,
    EARLY_BLIND_SHARE,
    STAGE_DRAWS,
    SWEEPS_PER_DRAW,
    FeatureSampler,
    tempering,
)
from spectral.features.state import Model, Trace, empty_trace
from spectral.likelihoods.calibration import joint_level_factors
from spectral.model.sampler import Problem, Sampler
from spectral.multivariate.atoms import (
    COLUMNS,
    FAN_TAPS,
    FIRST_ODDS,
    MOST_ATOMS,
    SOURCE,
    joined,
    split,
)
from spectral.multivariate.draws import MatrixDraws
from spectral.multivariate.equation import Equation
from spectral.multivariate.likelihood import CrossLikelihood
from spectral.multivariate.lines import LineDraws
from spectral.multivariate.missing import MissingValues
from spectral.multivariate.regression import Design
from spectral.samplers.running import in_threads
from spectral.units import Array

# A round makes this many moves of terms, and more for each atom that the last stretch had.
LEAST_MOVES = 48
MOVES_PER_ATOM = 12
FIRST_ROUNDS = 3  # in a draw; one fewer for each source, down to 1
# A run that is not converging stops at this effort over the number of channels, or at the least.
WORK = 96
LEAST_WORK = 12
SPARE_EFFORT = 1.5  # for the parts that mix faster than the slowest, since that may change
BATCHES = 10  # in each chain
# Missing values are redrawn once in as many draws as this is times their share, within limits.
REDRAWING_SHARE = 0.6
MOST_DRAWS_BETWEEN = 25


def design_for(likelihood: CrossLikelihood, channel: int) -> Design:
    """Tabulate the regression of one channel on those before it."""
    bins = likelihood.bins
    radians = bins.centres
    count = int(likelihood.seen.sum())
    return Design(
        radians,
        borders=(radians[1:] + radians[:-1]) / 2,
        finest=np.pi * bins.counts / bins.size,
        worth=likelihood.worth,
        gains=likelihood.filters.gains(radians)[channel],
        products=split(likelihood.products[: channel + 1, : channel + 1]),
        first_odds=FIRST_ODDS / (len(likelihood.order) - 1),
        least_size=1 / np.sqrt(count),
        octaves=count.bit_length() // 2 + 4,
    )


class MatrixSampler(Sampler[MatrixDraws]):
    """Independent chains, each with one `Equation` for each channel."""

    can_extend = True
    agreement = FeatureSampler.agreement

    def __init__(self, likelihood: CrossLikelihood, problem: Problem, monitored: Array) -> None:
        self.monitored = monitored
        self.likelihood = likelihood
        self.threads = problem.threads
        self.most_work = max(WORK // len(likelihood.order), LEAST_WORK)
        self.noises = [
            FeatureSampler(noise, replace(problem, likelihood=noise)) for noise in likelihood.noises
        ]
        self.designs = [design_for(likelihood, a) for a in range(len(self.noises))]
        self.chains = [
            [
                Equation(noise.chains[k], design, own.gain)
                for noise, design, own in zip(
                    self.noises, self.designs, likelihood.noises, strict=True
                )
            ]
            for k in range(problem.chains)
        ]
        self.missing = MissingValues(likelihood) if likelihood.missing.any() else None
        self.efforts = np.ones((len(self.noises), 2))  # for each channel's noise, and its atoms
        self.atoms = [np.full((problem.chains, 1, 0, COLUMNS), -1.0) for _ in self.noises]
        self.taps: list[Array] = []

    def warm_up(self, draws: int) -> None:
        """Find the posterior by tempering the likelihood, and retune after each stage."""
        for power in tempering(self.noises[0].n):
            self._advance(STAGE_DRAWS, power, EARLY_BLIND_SHARE)
            for noise in self.noises:
                noise.retune()

    def sample(self, draws: int, effort: int) -> MatrixDraws:
        """Give `draws` draws from each chain, with `effort` times the usual moves between them."""
        return self.extend(draws, effort, share=0.0)

    def extend(self, draws: int, effort: float, share: float) -> MatrixDraws:
        """Do as `sample` does, but fill a `share` of the draws by thinning the last run."""
        if effort > 1:  # the last run fell short, and shows which parts are slow
            needs = self.efforts * _autocorrelation_times(self._draws(), self.monitored)
            self.efforts = coarse(
                np.clip(effort * SPARE_EFFORT * needs / needs.max(), 1, effort), 3
            )
            for noise in self.noises:
                noise.retune()
        kept = self.thinned_share(draws, share)
        traces = [noise.trace for noise in self.noises]
        atoms = self.atoms
        taps = self.taps
        self._advance(draws - len(kept), 1.0, BLIND_SHARE)
        for noise, earlier in zip(self.noises, traces, strict=True):
            noise.prepend(earlier, kept)
        pairs = zip(atoms, self.atoms, strict=True)
        self.atoms = [np.hstack(_padded([old[:, kept], new])) for old, new in pairs]
        pairs = zip(taps, self.taps, strict=True)
        self.taps = [np.hstack([old[:, kept], new]) for old, new in pairs]
        return self._draws()

    def _draws(self) -> MatrixDraws:
        """Give the stored draws."""
        levels = np.stack([noise.trace.levels for noise in self.noises], axis=-1)
        shapes = tuple(noise.shapes() for noise in self.noises)
        terms = tuple(self.atoms), tuple(self.taps)
        lines = LineDraws.empty(levels.shape[:2], len(shapes))
        return MatrixDraws(levels, shapes, *terms, self.likelihood.filters, lines)

    def _advance(self, draws: int, power: float, blind_share: float) -> None:
        """Advance every chain, with the likelihood raised to `power`."""
        plans = [noise.plan(power, blind_share) for noise in self.noises]
        counts = np.array([np.sum(each[..., SOURCE] >= 0, axis=-1).mean() for each in self.atoms])
        # Each round moves one source's fan, and costs more the more sources there are.
        rounds = np.maximum(FIRST_ROUNDS - np.arange(len(counts)), 1)
        turns = LEAST_MOVES + MOVES_PER_ATOM * counts
        work = np.c_[
            SWEEPS_PER_DRAW * self.efforts[:, 0], rounds * self.efforts[:, 1], turns
        ].round()
        work[0, 1] = 0  # the first channel has no sources
        run = partial(self._run, plans=plans, work=work.astype(int), draws=draws)
        results = in_threads([partial(run, chain) for chain in self.chains], self.threads, draws)
        self.atoms = []
        self.taps = []
        for noise, stored in zip(self.noises, zip(*results, strict=True), strict=True):
            traces, atoms, taps = zip(*stored, strict=True)
            noise.trace = Trace._make(map(np.array, zip(*traces, strict=True)))
            self.atoms.append(np.array(_padded(atoms)))
            self.taps.append(np.array(taps))

    def _run(
        self,
        chain: list[Equation],
        report: Callable[[float], None],
        plans: list[tuple[Model, Moves]],
        work: NDArray[np.int64],
        draws: int,
    ) -> list[tuple[Trace, Array, Array]]:
        """Give `draws` more states of each equation of a chain: its noise, atoms and fans' taps."""
        traces = [empty_trace(draws, model) for model, _ in plans]
        atoms = np.full((len(chain), draws, MOST_ATOMS, COLUMNS), -1.0)
        taps = [np.zeros((draws, a * FAN_TAPS)) for a in range(len(chain))]
        # The equations are independent, but for the missing values.
        share = max(self.likelihood.missing.mean(axis=(1, 2)).max(), 1e-9)
        step = max(int(min(REDRAWING_SHARE / share, MOST_DRAWS_BETWEEN) / self.efforts.max()), 1)
        for first in range(0, draws, step):
            rows = slice(first, first + step)
            for a, equation in enumerate(chain):
                trace = Trace._make(field[rows] for field in traces[a])
                equation.sample(plans[a], work[a], trace, (atoms[a, rows], taps[a][rows]))
            if self.missing:
                _redraw_missing(chain, self.missing)
            report(min(step, draws - first))
        shapes = np.array([noise.level_shape for noise in self.likelihood.noises])
        correlations = self.likelihood.level_correlations
        factors = joint_level_factors(shapes, correlations, (draws,), chain[0].noise.rng)
        for trace, own in zip(traces, factors.T, strict=True):
            trace.levels[:] *= own
        used = np.sum(atoms[..., SOURCE] >= 0, axis=-1).max(axis=1)
        return [(traces[a], atoms[a, :, :most].copy(), taps[a]) for a, most in enumerate(used)]


def _redraw_missing(chain: list[Equation], missing: MissingValues) -> None:
    """Draw one chain's missing values anew, and give its equations their new products."""
    likelihood = missing.likelihood
    whitening = np.zeros(likelihood.products.shape, complex)
    for a, equation in enumerate(chain):
        whitening[a, :a] = -joined(equation.regression.transfers)
        whitening[a, a] = 1
        whitening[a] /= np.sqrt(2 * np.pi * equation.density)
    products = split(likelihood.products_of(missing.redraw(whitening, chain[0].noise.rng)))
    for a, equation in enumerate(chain):
        equation.design.products[:] = products[: a + 1, : a + 1]


def _autocorrelation_times(draws: MatrixDraws, radians: Array) -> Array:
    """Estimate, by batch means, how slowly each channel's noise and transfer functions move."""

    def slowest(values: NDArray) -> float:
        size = values.shape[2] // BATCHES
        means = values[:, :, : size * BATCHES].reshape(
            *values.shape[:2], BATCHES, size, len(radians)
        )
        means = means.mean(axis=3)
        ratios = means.var(axis=(1, 2)) / (values.var(axis=(1, 2)) + 1e-300)
        return size * float(ratios.max(initial=0))

    transfers, noises = draws.factors(radians, len(draws.atoms))
    pairs = zip(np.log(noises), transfers, strict=True)
    return np.array([[slowest(noise[None]), slowest(transfer)] for noise, transfer in pairs])


def _padded(tables: Sequence[Array]) -> list[Array]:
    """Give tables of atoms the same number of rows, by adding unused ones."""
    most = max(table.shape[-2] for table in tables)
    widths = [[(0, 0)] * (t.ndim - 2) + [(0, most - t.shape[-2]), (0, 0)] for t in tables]
    return [np.pad(t, width, constant_values=-1) for t, width in zip(tables, widths, strict=True)]


def monitored_powers(draws: MatrixDraws, radians: Array) -> Array:
    """Give the densities whose convergence is checked, with the axes (chain, draw, point).

    They are those of each filtered channel, and of the sum of two channels in phase and in
    quadrature. These take turns, so that each frequency has as many as there are channels.
    """
    channels = len(draws.atoms)
    first, second, points = np.indices((channels, channels, len(radians)))
    turn = (first + second + points) % channels == 0
    first, second, points = first[turn], second[turn], points[turn]

    def powers(few: MatrixDraws) -> Array:
        matrix = few.filtered_matrix(radians, range(channels)).transpose(2, 3, 0, 1, 4)
        cross = 2 * matrix[:, :, first, second, points]
        both = matrix[:, :, first, first, points].real + matrix[:, :, second, second, points].real
        return both + np.where(first <= second, cross.real, cross.imag)

    return draws.in_parts(powers, len(radians))
