"""The moves of a channel's atoms and fans, each judged by the marginal likelihood."""

import numpy as np

from spectral.common.compiled import copy, dot, fast_inline, inline, inner
from spectral.multivariate.atoms import (
    COEFFICIENT,
    COLUMNS,
    FAN_TAPS,
    GAIN,
    MOST_ATOMS,
    SOURCE,
    TAP_SHARE,
    U_DELAY,
    U_KIND,
    U_PLACE,
    U_PRESENT,
    U_SIZE,
    U_WIDTH,
    fan_odds,
    fill_atom,
    fill_curve,
    fill_fan,
    intensity,
)
from spectral.multivariate.regression import (
    FIRST_TAP,
    Design,
    Regression,
    append,
    fill_column,
    make_last,
)
from spectral.units import Array

BIRTH, DEATH, REDRAW, SLIDE = range(4)
MENU = (BIRTH, BIRTH, BIRTH, DEATH, DEATH, DEATH, REDRAW, REDRAW, SLIDE, SLIDE, SLIDE, SLIDE)
# A move's uniform numbers: a newborn point, and then these.
U_MOVE, U_ATOM, U_AXIS, U_OCTAVE, U_VERDICT = range(COLUMNS, COLUMNS + 5)
DRAWS_PER_MOVE = COLUMNS + 5
FAN_MOVES = 8  # in a round


@inner
def move_terms(uniforms: Array, design: Design, state: Regression) -> None:
    """Make a round of moves, one for each row of `uniforms`: first of one fan, then of atoms."""
    sources = len(design.gains)
    chosen = int(uniforms[0, U_ATOM] * sources)
    front = np.int64(0)
    for source in range(sources):
        if source != chosen:
            front = _append_fan(source, front, design, state)
    _append_atoms(front, design, state)
    _move_fan(chosen, front + state.sizes[1], uniforms[:FAN_MOVES], design, state)
    front = state.sizes[0] = _append_fan(chosen, front, design, state)
    _append_atoms(front, design, state)
    for turn in range(FAN_MOVES, len(uniforms)):
        _move_atom(uniforms[turn], design, state)
    copy(state.order[front : front + FIRST_TAP], state.slots)


@inner
def _append_fan(source: int, rank: int, design: Design, state: Regression) -> int:
    """Put a fan's taps after the first `rank` terms, and give the new number."""
    sds = state.blocks[1, -1]
    fill_fan(state.fans[source], design.least_size, sds)
    for k in range(FAN_TAPS):
        if sds[k] > 0:
            slot = FIRST_TAP + source * FAN_TAPS + k
            state.terms[slot, COEFFICIENT] = sds[k]
            append(slot, rank, design, state)
            rank += 1
    return rank


@inner
def _append_atoms(front: int, design: Design, state: Regression) -> None:
    """Put the atoms after the first `front` terms, and the free slots after them."""
    copy(state.slots, state.order[front:])
    for k in range(state.sizes[1]):
        append(state.slots[k], front + k, design, state)


@inner
def _move_fan(source: int, rank: int, uniforms: Array, design: Design, state: Regression) -> None:
    """Move the point of a fan that is not among the first `rank` terms."""
    # With sds of 1, the end of the factor gives what the other terms leave for its taps to explain.
    information = state.blocks[0]
    for i in range(FAN_TAPS):
        slot = FIRST_TAP + source * FAN_TAPS + i
        state.terms[slot, COEFFICIENT] = 1.0
        append(slot, rank + i, design, state)
        row = state.factor[rank + i, rank:]
        for j in range(i + 1):
            information[i, j] = dot(row[: j + 1], state.factor[rank + j, rank:]) - (i == j)
        information[-1, i] = dot(row[: i + 1], state.scores[rank:])
    point = state.fans[source]
    new = state.fans[-1]
    current = _fan_log_odds(point, source, design, state)
    for u in uniforms:
        afresh = u[U_MOVE] < 0.5
        possible = True
        for axis in range(len(point)):
            new[axis] = u[axis] if afresh else point[axis] + (u[axis] - 0.5) * u[U_OCTAVE] / 2
            possible &= 0 < new[axis] < 1
        proposed = _fan_log_odds(new, source, design, state) if possible else -np.inf
        if proposed - current > np.log(u[U_VERDICT]):
            copy(new, point)
            current = proposed


@inner
def _fan_log_odds(point: Array, source: int, design: Design, state: Regression) -> float:
    """Give the log odds of a fan against none, by Cholesky's factor of its taps' precision."""
    if point[U_PRESENT] <= 0.5:
        return 0.0
    information = state.blocks[0]
    factor = state.blocks[1]
    sds = state.column[:FAN_TAPS]
    fill_fan(point, design.least_size, sds)
    scores = factor[-1]
    log_odds = np.log(fan_odds(state.kin[source], design.first_odds))
    first = 0  # the taps that are kept lie together
    for i in range(FAN_TAPS):
        if sds[i] == 0:
            first = i + 1
            continue
        row = factor[i, first:]
        for j in range(first, i):
            shared = dot(row[: j - first], factor[j, first:])
            factor[i, j] = (information[i, j] - shared) / factor[j, j]
        known = row[: i - first]
        factor[i, i] = np.sqrt(max(information[i, i] - dot(known, row), 0.0) + 1 / sds[i] ** 2)
        scores[i] = (information[-1, i] - dot(known, scores[first:])) / factor[i, i]
        log_odds += scores[i] ** 2 / 2 - np.log(factor[i, i] * sds[i])
    return log_odds


@inner
def _tabulate(slot: int, design: Design, state: Regression) -> bool:
    """Work out the atom and the curve of a slot's point; tell whether any bin sees it."""
    atom = state.terms[slot]
    curve = state.curves[slot]
    fill_atom(state.points[slot], design.borders, design.finest, design.least_size, atom)
    gain = design.gains[int(atom[SOURCE]), int(atom[GAIN])]
    fill_curve(atom, design.radians, gain, state.window, curve)
    plain = _weighted_squares(state.window, design.worth)
    real = _weighted_squares(curve, design.worth)
    imaginary = _weighted_squares(curve[len(design.worth) :], design.worth)
    scaling = state.scalings[slot] = np.sqrt(plain / (real + imaginary))
    for m in range(len(curve)):
        curve[m] *= scaling
    return plain > 0


@fast_inline
def _weighted_squares(values: Array, weights: Array) -> float:
    """Give Σ weight · value², over the length of `weights`."""
    total = 0.0
    for m in range(len(weights)):
        total += weights[m] * values[m] * values[m]
    return total


@inline
def _propose(kind: int, u: Array, old: Array, design: Design, new: Array) -> bool:
    """Write a new point, by a symmetric step unless it is born; tell whether it is possible."""
    copy(u[:COLUMNS] if kind == BIRTH else old, new)
    axis = int(u[U_AXIS] * COLUMNS)
    if kind == SLIDE:
        axis = U_DELAY + int(u[U_AXIS] * (COLUMNS - U_DELAY))
        if old[U_KIND] <= TAP_SHARE and axis in (U_PLACE, U_WIDTH):  # a tap has neither
            axis = U_DELAY if axis == U_PLACE else U_SIZE
        new[axis] += (u[axis] - 0.5) / (1 << int(u[U_OCTAVE] * design.octaves))
    elif kind == REDRAW:
        new[axis] = u[axis]
    if kind == BIRTH or axis == SOURCE:
        new[SOURCE] = np.floor(u[SOURCE] * len(design.gains))
    return kind != SLIDE or 0 < new[axis] < 1


@inline
def _log_odds(
    slot: int, pivot: float, z: float, others: int, design: Design, state: Regression
) -> float:
    """Give the log odds of having an atom beside some `others`, which `kin` counts alone."""
    source = int(state.terms[slot, SOURCE])
    prior = intensity(state.kin[source], state.fans[source, U_PRESENT] > 0.5, design.first_odds)
    prior *= len(design.gains) / (others + 1)
    return z * z / 2 + np.log(prior / (pivot * state.terms[slot, COEFFICIENT]))


@inner
def _move_atom(u: Array, design: Design, state: Regression) -> None:
    """Propose, evaluate, and accept or reject."""
    kind = MENU[int(u[U_MOVE] * len(MENU))]
    front, count = state.sizes
    others = count if kind == BIRTH else count - 1  # the number of atoms that stay
    if not 0 <= others < MOST_ATOMS:
        return
    order = state.order
    rank = front + others
    threshold = np.log(u[U_VERDICT])
    if kind != BIRTH:
        make_last(front + int(u[U_ATOM] * count), front + count, state)
        state.kin[int(state.terms[order[rank], SOURCE])] -= 1
        pivot = state.factor[rank, rank]
        threshold += _log_odds(order[rank], pivot, state.scores[rank], others, design, state)
    spare = order[front + count]
    if kind == DEATH:
        state.sizes[1] -= threshold < 0
    elif _propose(kind, u, state.points[order[rank]], design, state.points[spare]) and _tabulate(
        spare, design, state
    ):
        z = fill_column(spare, rank, design, state)
        if _log_odds(spare, state.column[rank], z, others, design, state) > threshold:
            order[rank], order[front + count] = spare, order[rank]
            copy(state.column[: rank + 1], state.factor[rank])
            state.scores[rank] = z
            state.sizes[1] = others + 1
    state.kin[int(state.terms[order[rank], SOURCE])] += state.sizes[1] > others
