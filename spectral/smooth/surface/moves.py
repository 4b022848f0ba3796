"""The proposals, each from a row `u` of uniform draws.

The constants here set how fast a chain mixes, and not where it goes.
"""

import numpy as np

from spectral.common.compiled import allocating, copy, inline
from spectral.samplers.pools import Pool, add_box_step, birth_density, draw_newborn
from spectral.samplers.steps import pick, step
from spectral.smooth.surface.law import (
    AXES,
    COLUMNS,
    FIRST_ODDS,
    JUMP,
    KIND_SHARES,
    MOST_FEATURES,
    SETTINGS,
    STEADY,
    intensity,
)
from spectral.units import Array

REFRESH, RESCALE, SLIDE, MORPH, BIRTH, DEATH, REPLACE = range(7)
NONE = -1
DRAWS_PER_MOVE = (
    (2 + COLUMNS) + (2 + SETTINGS) + 3
)  # for a feature, for the settings, and three choices
# The background may have to take over from a feature, so this share of jumps also rescale it.
WITH_RESCALE = 0.25
BLIND_SHARES = KIND_SHARES * np.repeat(FIRST_ODDS, [1, len(AXES) - 1]) / FIRST_ODDS.sum()
POOLED_SLIDES = 0.7  # the share of slides that take their directions from the pool
BOX_OCTAVES = 3
NEAR = np.array([1.5, 0.02, 0.25, 0.2, 0.5, 0.2, 0.2])  # distances along the first axes


@allocating
def refreshed(u: Array, noise: Array, rng: np.random.Generator) -> Array:
    """Mix fresh normal draws into the noise, which keeps its standard normal law."""
    fresh = 1 / (1 << int(4 * u[0] * u[0]))
    kept = np.sqrt(1 - fresh * fresh)
    proposed = np.empty_like(noise)
    for row in range(len(noise)):
        for lag in range(noise.shape[1]):
            proposed[row, lag] = kept * noise[row, lag] + fresh * rng.standard_normal()
    return proposed


@allocating
def rescaled(u: Array, settings: Array) -> Array:
    """Take a random-walk step in the settings of one group, reflected at 0 and 1."""
    proposed = settings.copy()
    group = min(int(4 * u[0]), 2)  # the last has the most settings
    octave = int(6 * u[1])
    for i in range(SETTINGS):
        moved = settings[group, i] + (2 * u[2 + i] - 1) / (1 << (octave * 2 // 3)) / (1 if i else 2)
        proposed[group, i] = 1 - abs(1 - abs(moved))
    return proposed


@allocating
def nearness(point: Array, pool: Pool) -> Array:
    """Give the chance that a slide from a point takes its directions from each box of the pool."""
    chances = np.zeros(len(pool.points))
    for row, other in enumerate(pool.points):
        if (other[0] == JUMP) == (point[0] == JUMP):
            distance = 1.0
            for axis in range(1 + min(AXES[int(min(point[0], other[0]))], len(NEAR) - 1)):
                distance += ((point[axis] - other[axis]) / NEAR[axis]) ** 2
            chances[row] = 1 / distance**3
    return chances / (chances.sum() + 1e-300)


@allocating
def slide(u: Array, point: Array, pool: Pool) -> float:
    """Take a random-walk step with one feature, and give Hastings's ratio.

    It goes along one axis, or within the box of a feature that is probably nearby.
    """
    if u[0] > POOLED_SLIDES:
        axis = 1 + int(AXES[int(point[0])] * u[1])
        point[axis] += step(u[2], 0.5, pool.octaves)
        return 1.0
    chances = nearness(point, pool)
    row = pick(u[1], chances)
    if chances[row] == 0:
        return 0.0
    shrink = 1 << int(BOX_OCTAVES * u[0] / POOLED_SLIDES)
    add_box_step(u[2:], pool.boxes[row] / shrink, point, AXES)
    return nearness(point, pool)[row] / chances[row]


@inline
def morph(u: Array, point: Array) -> bool:
    """Give a ridge the next or the last kind, and any new axes from the prior, if there is one."""
    known = 1 + AXES[int(point[0])]
    is_ridge = point[0] != JUMP
    point[0] += 1 if u[0] < 0.5 else -1
    copy(u[known:COLUMNS], point[known:])
    return is_ridge and STEADY <= point[0] < len(AXES)


@allocating
def edited(kind: int, u: Array, points: Array, pool: Pool) -> tuple[Array, int, float]:
    """Propose new features: remove one, or add one at the end, or both.

    Gives them, the row that was removed, and the ratio of prior to proposal. 0 is a refusal.
    """
    count = len(points)
    if count == (MOST_FEATURES if kind == BIRTH else 0):
        return points, NONE, 0.0
    removed = NONE if kind == BIRTH else int(u[0] * count)
    proposed = np.empty((count + (kind == BIRTH) - (kind == DEATH), COLUMNS))
    for row in range(count):
        if row != removed:
            copy(points[row], proposed[row - (NONE < removed < row)])
    is_jump = kind >= BIRTH  # in Green's sense
    ratio = 1.0
    if removed != NONE:
        ratio /= intensity(points[removed, 0], points[:, 0], removed)
        ratio *= count * birth_density(points[removed], pool, BLIND_SHARES, AXES) if is_jump else 1
    if kind == DEATH:
        return proposed, removed, ratio
    newborn = proposed[-1]
    if is_jump:
        draw_newborn(u[1:], pool, BLIND_SHARES, newborn, AXES)
        ratio /= len(proposed) * birth_density(newborn, pool, BLIND_SHARES, AXES)
    else:
        copy(points[removed], newborn)
        if kind == SLIDE:
            ratio *= slide(u[1:], newborn, pool)
        elif not morph(u[1:], newborn):
            return points, NONE, 0.0
    for uniform in newborn[1:]:
        ratio *= 0 < uniform < 1
    return proposed, removed, ratio * intensity(newborn[0], points[:, 0], removed)
