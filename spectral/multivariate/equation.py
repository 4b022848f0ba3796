"""One chain's state for one channel, and the kernel that alternates between its two parts."""

import numpy as np
from numpy.typing import NDArray

from spectral.common.compiled import exp, kernel
from spectral.features.chain import Chain, Moves, stored_rows
from spectral.features.kernel import advance
from spectral.features.state import Model, Trace, Workspace
from spectral.likelihoods.calibration import level_factors
from spectral.multivariate.moves import DRAWS_PER_MOVE, move_terms
from spectral.multivariate.regression import (
    Design,
    Regression,
    draw_coefficients,
    empty_regression,
    fill_residual,
)
from spectral.units import Array


class Equation:
    """A channel's noise density and its transfer functions.

    Attributes
    ----------
    density : ndarray, shape (bin,)
        That of the filtered channel's noise, with a drawn level.
    """

    def __init__(self, noise: Chain, design: Design, gain: Array) -> None:
        self.noise = noise
        self.design = design._replace(products=design.products.copy())
        self.gain = gain
        self.regression = empty_regression(design)
        self.density = np.full(len(gain), 1 / (2 * np.pi))
        noise.likelihood.powers = noise.likelihood.powers.copy()

    def sample(
        self,
        plan: tuple[Model, Moves],
        work: NDArray[np.int64],
        trace: Trace,
        terms: tuple[Array, Array],
    ) -> None:
        """Fill each row of the noise's `trace`, and of the atoms and taps in `terms`.

        `work` counts a draw's sweeps of the noise, its rounds of the terms, and a round's moves.
        """
        model, moves = plan
        model = model._replace(powers=self.noise.likelihood.powers)
        sweeps, rounds, turns = work
        draws = len(trace.levels)
        rng = self.noise.rng
        # The noise's sampler integrates the level out of the likelihood, to the power `discount`.
        levels = level_factors(model.discount * self.design.worth.sum(), draws, rng)
        uniforms = rng.random((draws, rounds, turns, DRAWS_PER_MOVE))
        normals = rng.standard_normal((draws, len(self.regression.order) if rounds else 0))
        randomness = *self.noise.randomness(model, moves, draws * sweeps), levels, uniforms, normals
        noise = self.noise.states, model, moves, self.noise.work
        regression = self.design, self.regression, self.gain, self.density
        rows = stored_rows(draws, sweeps).reshape(draws, sweeps)
        alternate(*noise, *regression, randomness, trace, rows, *terms)


@kernel
def alternate(
    states: NDArray,
    model: Model,
    moves: Moves,
    work: Workspace,
    design: Design,
    regression: Regression,
    gain: Array,
    density: Array,
    randomness: tuple[Array, ...],
    trace: Trace,
    rows: NDArray[np.int64],
    atoms: Array,
    taps: Array,
) -> None:
    """For each draw, redraw the terms given the `density`, and then that given their residual."""
    guide, pool, rivals, menus = moves
    noise_uniforms, noise_normals, levels, uniforms, normals = randomness
    draws, sweeps = rows.shape
    for draw in range(draws):
        for m in range(len(density)):
            regression.weights[m] = 2 * model.discount / density[m]
        for turn in range(uniforms.shape[1]):
            move_terms(uniforms[draw, turn], design, regression)
        draw_coefficients(normals[draw], regression, atoms[draw], taps[draw])
        fill_residual(design, regression, gain, model.powers[0])
        own = slice(draw * sweeps, (draw + 1) * sweeps)
        advance(
            states,
            model,
            guide,
            pool,
            rivals,
            work,
            menus,
            noise_uniforms[own],
            noise_normals[own],
            trace,
            rows[draw],
        )
        for m in range(len(density)):
            density[m] = states[0].level * levels[draw] * exp(work.logs[0, m]) * gain[m]
