"""One Markov chain for the sum of features."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spectral.features.kernel import DRAWS_PER_MOVE, advance
from spectral.features.moves import NONE, REFRESH, REFRESH_BELLS
from spectral.features.state import (
    MOST_TERMS,
    STATE,
    Guide,
    Model,
    Trace,
    empty_trace,
    empty_workspace,
)
from spectral.likelihoods.calibration import level_factors
from spectral.likelihoods.whitened import WhitenedLikelihood
from spectral.samplers.pools import Pool
from spectral.units import Array

SWEEPS_PER_CALL = 200  # a few milliseconds: Ctrl-C is prompt, and the uniforms stay in cache
# Missing values are redrawn between calls. That costs as much as a sweep for each this many values,
# and a few missing ones need it less often.
VALUES_PER_SWEEP = 60
SWEEPS_PER_SHARE = 3


class Moves(NamedTuple):
    """How the chains move during one stretch; see `advance`."""

    guide: Guide
    pool: Pool
    rivals: Pool
    menus: NDArray[np.int64]


class Chain:
    """One Markov chain, which starts with no features and a background drawn from the prior."""

    def __init__(
        self, likelihood: WhitenedLikelihood, model: Model, rng: np.random.Generator
    ) -> None:
        self.likelihood = likelihood.for_chains(1)
        self.rng = rng
        self.work = empty_workspace(model)
        self.states = np.zeros(2, STATE)
        state = self.states[0]
        state["settings"] = rng.random(4)
        state["background_noise"] = rng.standard_normal(MOST_TERMS)
        if rng.random() < 0.5:
            state["order"] = min(likelihood.model.order, len(model.law.order_logs) - 1)

    def sample(
        self,
        model: Model,
        moves: Moves,
        draws: int,
        sweeps: int,
        report: Callable[[float], None],
    ) -> Trace:
        """Store `draws` more states, `sweeps` sweeps apart."""
        trace = empty_trace(draws, model)
        all_rows = stored_rows(draws, sweeps)
        per_call = _sweeps_per_call(self.likelihood)
        for first in range(0, len(all_rows), per_call):
            rows = all_rows[first : first + per_call]
            self.sweep(model, moves, trace, rows)
            if self.likelihood.gaps is not None:
                self._redraw_missing()
            report(len(rows) / sweeps)
        trace.levels[:] *= self._level_factors(draws)
        return trace

    def sweep(self, model: Model, moves: Moves, trace: Trace, rows: NDArray[np.int64]) -> None:
        """Make a sweep for each of the `rows`, and store its state in that row of the trace."""
        model = model._replace(powers=self.likelihood.powers)
        guide, pool, rivals, menus = moves
        randomness = self.randomness(model, moves, len(rows))
        advance(self.states, model, guide, pool, rivals, self.work, menus, *randomness, trace, rows)

    def randomness(self, model: Model, moves: Moves, sweeps: int) -> tuple[Array, Array]:
        """Draw the uniform and the normal numbers for some sweeps."""
        refreshes = sum(kind in (REFRESH, REFRESH_BELLS) for kind in moves.menus[:, 0].tolist())
        noises = len(model.background.terms) + len(model.law.order_logs) - 1
        uniforms = self.rng.random((sweeps, len(moves.menus), DRAWS_PER_MOVE))
        return uniforms, self.rng.standard_normal((sweeps, refreshes, noises))

    def _redraw_missing(self) -> None:
        """Draw the level, and then the missing values."""
        state = self.states[0]
        density = state["level"] * self._level_factors(1) * np.exp(self.work.logs[0])
        self.likelihood.redraw_missing(density, self.rng, state["absent"])

    def _level_factors(self, size: int) -> Array:
        """Draw the level over the best-fitting one."""
        return level_factors(self.likelihood.level_shape, size, self.rng)


def stored_rows(draws: int, sweeps: int) -> NDArray[np.int64]:
    """Give each sweep's row of the trace, for `draws` draws that are `sweeps` sweeps apart."""
    rows = np.full(draws * sweeps, NONE)
    rows[sweeps - 1 :: sweeps] = np.arange(draws)
    return rows


def _sweeps_per_call(likelihood: WhitenedLikelihood) -> int:
    """Give the number of sweeps after which any missing values are redrawn."""
    if likelihood.gaps is None:
        return SWEEPS_PER_CALL
    n = len(likelihood.values)
    enough = SWEEPS_PER_SHARE * n // len(likelihood.gaps.missing)
    return min(max(n // VALUES_PER_SWEEP, 2), enough, SWEEPS_PER_CALL)
