"""The regression of one channel on those before it, given its noise density.

Whittle's likelihood is that of a weighted regression on some terms: atoms, and the taps of fans. So
their coefficients can be integrated out. The state keeps the Cholesky factor R of the coefficients'
posterior precision, and z = R·mean. The last term then adds z²/2 − ln(R·sd) to the log marginal
likelihood, and any term can be made last.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spectral.common.compiled import add_multiple, aligned, copy, dot, fast_inline, inline, inner
from spectral.multivariate.atoms import (
    COEFFICIENT,
    COLUMNS,
    FAN_GAIN,
    FAN_TAPS,
    MOST_ATOMS,
    SOURCE,
    fan_responses,
    joined,
    split,
)
from spectral.units import Array

FIRST_TAP = MOST_ATOMS + 1  # the slots of the fans' taps follow those of the atoms and a spare one


class Design(NamedTuple):
    """One channel's regression. Complex tables are laid out by `split`."""

    radians: Array  # the centre of each bin
    borders: Array
    finest: Array  # the least width of a band in each bin
    worth: Array
    gains: Array  # (source, 4, 2 · bin)
    products: Array  # (source + 1, source + 1, 2 · bin): the cross-periodogram, the target last
    first_odds: float
    least_size: float
    octaves: int  # how many step sizes, each half the last, a slide draws from


class Regression(NamedTuple):
    """One chain's terms, each in a slot, and room to work."""

    sizes: NDArray[np.int64]  # the numbers of the fans' taps, and of atoms
    kin: NDArray[np.int64]  # the number of atoms from each source
    slots: NDArray[np.int64]  # of the atoms, and then the free ones
    order: NDArray[np.int64]  # the slot of each row of `factor`: the fans' taps come first
    points: Array  # of the atoms
    fans: Array  # the point of each source's, and then a proposed one
    terms: Array  # each as an atom, with its sd in place of its coefficient
    curves: Array  # scaled so that the root mean square of the gain over the window is 1
    scalings: Array  # by these factors
    weights: Array  # the log likelihood is −½ Σ weight · (periodogram of the residual)
    factor: Array  # row k is column k of R
    scores: Array  # z
    column: Array  # a proposed row of `factor`
    weighted: Array  # a curve times the products
    window: Array
    blocks: Array  # two square tables for a fan, each with one more row
    transfers: Array  # (source, 2 · bin): the sums of the terms


def empty_regression(design: Design) -> Regression:
    """Give a state with no atoms and no fans."""
    sources, _, parts = design.gains.shape
    room = FIRST_TAP + sources * FAN_TAPS
    terms = np.zeros((room, COLUMNS))
    terms[FIRST_TAP:, SOURCE] = np.repeat(np.arange(sources), FAN_TAPS)
    curves = aligned((room, parts))
    scalings = np.ones(room)
    gains = joined(design.gains[:, FAN_GAIN])
    sizes = np.sqrt(np.abs(gains) ** 2 @ design.worth / design.worth.sum())
    scalings[FIRST_TAP:] = np.repeat(1 / sizes, FAN_TAPS)
    taps = (gains / sizes[:, None])[:, None] * fan_responses(design.radians)
    curves[FIRST_TAP:] = split(taps).reshape(-1, parts)
    return Regression(
        sizes=np.zeros(2, np.int64),
        kin=np.zeros(sources, np.int64),
        slots=np.arange(FIRST_TAP),
        order=np.arange(room),
        points=np.zeros((FIRST_TAP, COLUMNS)),
        fans=np.full((sources + 1, 4), 0.25),
        terms=terms,
        curves=curves,
        scalings=scalings,
        weights=aligned((parts // 2,)),
        factor=np.zeros((room, room)),
        scores=np.zeros(room),
        column=np.zeros(room),
        weighted=aligned((sources + 1, parts)),
        window=aligned((parts // 2,)),
        blocks=np.zeros((2, FAN_TAPS + 1, FAN_TAPS)),
        transfers=np.zeros((sources, parts)),
    )


@inner
def _fill_weighted(curve: Array, products: Array, weights: Array, weighted: Array) -> None:
    """Write weight · curve · conj(product), whose inner products with curves are information."""
    size = len(weights)
    curve_imaginary = curve[size:]
    product_imaginary = products[size:]
    imaginary = weighted[size:]
    for m in range(size):
        weighted[m] = weights[m] * (
            curve[m] * products[m] + curve_imaginary[m] * product_imaginary[m]
        )
    for m in range(size):
        imaginary[m] = weights[m] * (
            curve_imaginary[m] * products[m] - curve[m] * product_imaginary[m]
        )


@inner
def fill_column(slot: int, rank: int, design: Design, state: Regression) -> float:
    """Write the row of `factor` for a term that follows `rank` others, and give its z."""
    source = int(state.terms[slot, SOURCE])
    curve = state.curves[slot]
    column = state.column
    weighted = state.weighted
    for other in range(len(weighted)):
        _fill_weighted(curve, design.products[source, other], state.weights, weighted[other])
    for k in range(rank):
        earlier = state.order[k]
        column[k] = dot(weighted[int(state.terms[earlier, SOURCE])], state.curves[earlier])
    for k in range(rank):
        column[k] = (column[k] - dot(column[:k], state.factor[k])) / state.factor[k, k]
    unexplained = max(dot(weighted[source], curve) - dot(column[:rank], column), 0.0)
    column[rank] = np.sqrt(unexplained + 1 / state.terms[slot, COEFFICIENT] ** 2)
    pull = total(weighted[-1, : len(state.weights)])
    return (pull - dot(column[:rank], state.scores)) / column[rank]


@fast_inline
def total(values: Array) -> float:
    """Give the sum."""
    result = 0.0
    for m in range(len(values)):
        result += values[m]
    return result


@inner
def append(slot: int, rank: int, design: Design, state: Regression) -> None:
    """Put a term after the first `rank`."""
    state.order[rank] = slot
    state.scores[rank] = fill_column(slot, rank, design, state)
    copy(state.column[: rank + 1], state.factor[rank])


@inner
def make_last(rank: int, count: int, state: Regression) -> None:
    """Move one of `count` terms to the end by swaps, and restore the triangle by reflections."""
    factor = state.factor
    order = state.order
    for k in range(rank, count - 1):
        order[k], order[k + 1] = order[k + 1], order[k]
        factor[k, k + 1] = 0.0
        for i in range(k + 2):
            factor[k, i], factor[k + 1, i] = factor[k + 1, i], factor[k, i]
        length = np.sqrt(factor[k, k] ** 2 + factor[k, k + 1] ** 2)
        cosine = factor[k, k] / length
        sine = factor[k, k + 1] / length
        for row in range(k, count):
            _reflect(factor[row], k, cosine, sine)
        _reflect(state.scores, k, cosine, sine)


@inline
def _reflect(values: Array, k: int, cosine: float, sine: float) -> None:
    """Reflect two neighbouring entries. Unlike a rotation, this keeps R's diagonal positive."""
    first = values[k]
    values[k] = cosine * first + sine * values[k + 1]
    values[k + 1] = sine * first - cosine * values[k + 1]


@inner
def draw_coefficients(normals: Array, state: Regression, atoms: Array, taps: Array) -> None:
    """Draw the coefficients and add up the terms. Store the `atoms` as rows, and the `taps`."""
    for source in range(len(state.transfers)):
        for m in range(state.transfers.shape[1]):
            state.transfers[source, m] = 0.0
    front, count = state.sizes
    rest = state.column
    for k in range(front + count):
        rest[k] = state.scores[k] + normals[k]
    for k in range(front + count - 1, -1, -1):
        slot = state.order[k]
        term = state.terms[slot]
        coefficient = rest[k] / state.factor[k, k]
        add_multiple(rest[:k], -coefficient, state.factor[k])
        add_multiple(state.transfers[int(term[SOURCE])], coefficient, state.curves[slot])
        if k < front:
            taps[slot - FIRST_TAP] = coefficient * state.scalings[slot]
        else:
            copy(term, atoms[k - front])
            atoms[k - front, COEFFICIENT] = coefficient * state.scalings[slot]


@inner
def fill_residual(design: Design, state: Regression, gain: Array, powers: Array) -> None:
    """Write the periodogram of what the transfer functions leave, over the filter's `gain`."""
    size = len(powers)
    sources = len(state.transfers)
    copy(design.products[sources, sources, :size], powers)
    ones = state.window
    for m in range(size):
        ones[m] = 1.0
    weighted = state.weighted[0]
    for source in range(sources):
        for other in range(sources + 1):
            _fill_weighted(state.transfers[source], design.products[source, other], ones, weighted)
            if other == sources:
                add_multiple(powers, -2.0, weighted)
                continue
            transfer = state.transfers[other]
            for m in range(size):
                powers[m] += weighted[m] * transfer[m] + weighted[size + m] * transfer[size + m]
    for m in range(size):
        powers[m] = abs(powers[m]) / gain[m]  # rounding must not make it negative
