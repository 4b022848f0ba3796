"""Start, warm up and retune the chains for a surface.

The constants here set how fast the chains mix, and not where they go.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from spectral.model.sampler import Sampler
from spectral.samplers.pools import Pool
from spectral.samplers.running import in_threads
from spectral.smooth.surface.draws import Surfaces
from spectral.smooth.surface.filling import ceiling_of, refill
from spectral.smooth.surface.kernel import State, Trace, advance, empty_trace
from spectral.smooth.surface.law import AVERAGE, COLUMNS, MOST_FEATURES, SETTINGS
from spectral.smooth.surface.model import Model, make_model, time_spline
from spectral.smooth.surface.moves import BIRTH, DEATH, MORPH, REFRESH, REPLACE, RESCALE, SLIDE
from spectral.smooth.surface.seeds import first_pool
from spectral.smooth.surface.tuning import first_means, fit_pool, guide_from
from spectral.smooth.surface.windows import Windows
from spectral.units import Array

# A birth and a death must be equally frequent.
FEATURE_MENU = [SLIDE] * 9 + [MORPH, BIRTH, BIRTH, DEATH, DEATH, REPLACE]
MENUS = np.array(
    [[kind] * 15 for kind in (REFRESH, RESCALE, REFRESH, RESCALE)] + [FEATURE_MENU] * 14
)
# At first the background is kept small, so that features are rewarded for any part that they fit.
SEARCH_MENUS = np.vstack([MENUS[MENUS[:, 0] != RESCALE], [[BIRTH, DEATH, REPLACE] * 5] * 6])
SEARCH_STAGES = 3
WARM_UP_STAGES = 8
TEMPERED_STAGES = 5  # their information rises geometrically to the whole
FEWEST_ORDINATES = 250  # that a tempered likelihood is worth
STAGE_DRAWS = 50
BLIND_SHARE = 0.3
EARLY_BLIND_SHARE = 0.5
SWEEPS_PER_CALL = 100  # so that Ctrl-C is prompt
FEWEST_SWEEPS = 4  # between redraws of missing values; more if few are missing, or many seen
# A chain is in a lesser mode if its log posterior, less a price for each feature, lags this far.
WORST_LAG = 7.0
FEATURE_PRICE = 3.0
WORK = 26  # the bound on the effort of a run that is not converging, for this many cells:
USUAL_CELLS = 1200


class Chain:
    """One Markov chain, with its own missing values and its own guide."""

    def __init__(self, sampler: "SurfaceSampler", values: Array, rng: np.random.Generator) -> None:
        self.sampler = sampler
        self.values = values
        self.rng = rng
        self.power = sampler.windows.power(values)
        self.means = first_means(self.power)
        self.ceiling = ceiling_of(self.power)
        settings = rng.random((3, SETTINGS))
        settings[:, 0] /= 4
        settings[AVERAGE, 0] += 0.7
        noise = np.zeros(empty_trace(0, sampler.model).coefficients.shape[1:])
        self.state = State(np.empty((0, COLUMNS)), settings, noise)
        self.held = noise[:0]

    def sample(
        self,
        model: Model,
        pool: Pool,
        menus: NDArray[np.int64],
        draws: int,
        sweeps: int,
        report: Callable[[float], None],
    ) -> Trace:
        """Store `draws` more states, `sweeps` sweeps apart, and then centre the guide on them."""
        trace = empty_trace(draws, model)
        linear, ratios, powers = np.zeros((3, *self.power.shape))  # sums over the draws
        per_call = max(self.sampler.sweeps_per_call // sweeps, 1)
        for first in range(0, draws, per_call):
            part = Trace._make(field[first : first + per_call] for field in trace)
            data = self.power, guide_from(self.means, self.power)
            sums = np.zeros(self.means.shape)
            self.state = advance(
                self.state, self.held, *data, model, pool, menus, sweeps, part, sums, self.rng
            )
            linear += sums[0]
            ratios += sums[1] * self.power
            powers += len(part.points) * self.power
            if len(self.sampler.missing):
                self._refill(part)
            report(len(part.points))
        # Drawn values follow the surface, so a plain mean of its inverse would raise the guide.
        self.means = np.array([linear / draws, ratios / powers])
        return trace

    def _refill(self, trace: Trace) -> None:
        """Draw the missing values under the last state, which is held while the guide moves."""
        self.held = trace.coefficients[-1]
        last = self.sampler.surfaces(Trace._make(field[None, -1:] for field in trace))
        self.values = refill(self.values, self.sampler.missing, last, self.ceiling, self.rng)
        self.power = self.sampler.windows.power(self.values)


class SurfaceSampler(Sampler[Surfaces]):
    """Independent chains, which share a pool of features between stretches of sampling.

    Parameters
    ----------
    values : ndarray
        The standardised series, with a first guess at its `missing` positions.
    missing : ndarray of int
    windows : Windows
    kurtosis : float
        The excess kurtosis of the noise.
    chains : int
    rng : numpy.random.Generator
    """

    can_extend = True
    agreement = 1.15

    def __init__(
        self,
        values: Array,
        missing: NDArray[np.int64],
        windows: Windows,
        kurtosis: float,
        chains: int,
        rng: np.random.Generator,
    ) -> None:
        self.windows = windows
        self.missing = missing
        self.rng = rng
        self.model = make_model(windows, kurtosis)
        self.knots, self.time_modes = time_spline(windows)
        self.most_work = max(WORK * np.sqrt(USUAL_CELLS / windows.worth.size), 1)
        self.sweeps_per_call = SWEEPS_PER_CALL
        if len(missing):
            wanted = max(len(values) / len(missing), min(len(values) / 400, 16), FEWEST_SWEEPS)
            self.sweeps_per_call = min(int(wanted), SWEEPS_PER_CALL)
        self.chains = [Chain(self, values, own) for own in rng.spawn(chains)]
        self.pool = first_pool(self.chains[0].power, windows)
        self.trace = empty_trace(0, self.model)

    def warm_up(self, draws: int) -> None:
        """Find the posterior by tempering the likelihood, and retune after each stage."""
        least = min(FEWEST_ORDINATES / self.model.information, 1)
        for stage, power in enumerate(np.geomspace(least, 1, TEMPERED_STAGES)):
            menus = SEARCH_MENUS if stage < SEARCH_STAGES else MENUS
            self.advance(STAGE_DRAWS, 1, menus, power, EARLY_BLIND_SHARE)
            self._retune(power)
        for _ in range(WARM_UP_STAGES - TEMPERED_STAGES):
            self._restart_laggards()
            self.advance(STAGE_DRAWS, 1)
            self._retune()

    def sample(self, draws: int, effort: int) -> Surfaces:
        """Give `draws` draws from each chain, `effort` sweeps apart."""
        if effort > 1:  # the last run has failed, and counts as warm-up
            self._restart_laggards()
        return self.extend(draws, effort, share=0.0)

    def extend(self, draws: int, effort: float, share: float) -> Surfaces:
        """Do as `sample` does, but fill a `share` of the draws by thinning the last run."""
        if effort > 1:
            self._retune()
        earlier = self.trace
        kept = self.thinned_share(draws, share)
        self.advance(draws - len(kept), round(effort))
        pairs = zip(earlier, self.trace, strict=True)
        self.trace = Trace._make(np.hstack([old[:, kept], new]) for old, new in pairs)
        return self.surfaces(self.trace, self._lasting_levels())

    def advance(
        self,
        draws: int,
        sweeps: int,
        menus: NDArray[np.int64] = MENUS,
        power: float = 1.0,
        blind_share: float = BLIND_SHARE,
    ) -> None:
        """Advance every chain into `trace`, with the likelihood raised to `power`."""
        model = self._tempered(power)
        pool = self.pool._replace(
            blind_share=blind_share,
            octaves=int(model.information).bit_length() // 2 + 3,
        )
        tasks = [partial(chain.sample, model, pool, menus, draws, sweeps) for chain in self.chains]
        traces = in_threads(tasks, 1, draws)
        self.trace = Trace(*(np.array(field) for field in zip(*traces, strict=True)))

    def _tempered(self, power: float) -> Model:
        """Give the model whose likelihood is raised to a power."""
        return self.model._replace(information=self.model.information * power)

    def _retune(self, power: float = 1.0) -> None:
        """Fit the pool to the last half of the last stretch."""
        recent = Trace._make(field[:, field.shape[1] // 2 :] for field in self.trace)
        background = recent.coefficients[:, :, :-MOST_FEATURES]
        self.pool = fit_pool(self._tempered(power), self.pool, recent.points, background, self.rng)

    def _restart_laggards(self) -> None:
        """Move any chain that is caught in a far lesser mode to where the best one is."""
        if len(self.missing):  # then the chains see different data, and cannot be compared
            return
        counts = np.sum(self.trace.points[..., 0] >= 0, axis=-1)
        scores = self.trace.log_posteriors - FEATURE_PRICE * counts
        scores = scores[:, scores.shape[1] // 2 :].mean(axis=1)
        best = self.chains[int(scores.argmax())]
        for chain, score in zip(self.chains, scores, strict=True):
            if score < scores.max() - WORST_LAG:
                chain.state = best.state
                chain.means = best.means

    def _lasting_levels(self) -> Array:
        """Draw the changes of level themselves, given their sums with the heavy tails' noise."""
        noise = self.model.level_noise
        seen = self.model.mode_window
        shares = np.maximum(1 - noise * seen**2 / self.trace.level_variances, 0)
        sums = self.trace.coefficients[:, :, :-MOST_FEATURES, 0] / seen
        levels = shares * sums + np.sqrt(shares * noise) * self.rng.standard_normal(sums.shape)
        # As a factor the flicker has mean 1, so its average over the rows belongs to the level.
        flicker = ((sums - levels) * seen)[..., 1:] @ self.model.in_time[:, 1:].T
        levels[..., 0] += np.log(np.exp(flicker) @ self.model.row_weights)
        return levels

    def surfaces(self, trace: Trace, levels: Array | None = None) -> Surfaces:
        """Give stored states as surfaces, without the places that no draw uses."""
        unblurred = trace.coefficients / self.model.lag_window
        background, jumps = np.split(unblurred, [-MOST_FEATURES], axis=2)
        background /= self.model.mode_window[:, None]
        if levels is not None:
            background[..., 0] = levels
        jump_count = np.sum(trace.jump_times < 1, axis=-1).max()
        ridge_count = np.sum(trace.points[..., 0] >= 0, axis=-1).max()
        size = background.shape[:2]
        return Surfaces(
            self.knots,
            self.time_modes,
            background.copy(),
            trace.jump_times[:, :, :jump_count].copy(),
            trace.jump_rates[:, :, :jump_count].copy(),
            jumps[:, :, :jump_count].copy(),
            trace.ridges[:, :, :ridge_count].copy(),
            lines=np.empty((*size, 0, 3)),
            prewhitener=np.ones((*size, 1)),
        )
