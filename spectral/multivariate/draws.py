"""Draws of a spectral matrix, kept as parameters so that they can be evaluated anywhere."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from spectral.common.compiled import add_multiple, kernel
from spectral.features.draws import FeatureSums
from spectral.model.parts import Parts
from spectral.multivariate.atoms import (
    COEFFICIENT,
    FAN_GAIN,
    FAN_TAPS,
    GAIN,
    SOURCE,
    fan_responses,
    fill_curve,
    joined,
    split,
)
from spectral.multivariate.filters import Filters
from spectral.multivariate.lines import Complex, LineDraws, unit_diagonal
from spectral.units import Array

VALUES_AT_ONCE = 2**20  # bounds only the memory
FAINTEST = 1e-3  # coherency that the tail of a line's bell may give to channels that have no other


@dataclass(frozen=True)
class MatrixDraws:
    """Draws of the model in `spectral.fit_multivariate`, with the channels in the model's order.

    Attributes
    ----------
    levels : ndarray, shape (chain, draw, channel)
    shapes : tuple of FeatureSums
        With the level and the filter's squared gain, they give each channel's noise density δ.
    atoms : tuple of ndarray, each of shape (chain, draw, atom, 8)
        The atoms of each channel's transfer functions φ; see `atoms`. An unused row has source −1.
    taps : tuple of ndarray, each of shape (chain, draw, source · 17)
        The coefficients of their fans, from lag −8 to 8 for each source in turn.
    filters : Filters
        The fixed filters, after which the model holds.
    lines : LineDraws
        The pure sinusoids, which are added once the filters are undone.
    """

    levels: Array
    shapes: tuple[FeatureSums, ...]
    atoms: tuple[Array, ...]
    taps: tuple[Array, ...]
    filters: Filters
    lines: LineDraws

    def select(self, kept: Any) -> "MatrixDraws":
        """Keep some draws of each chain."""
        shapes = tuple(each.select(kept) for each in self.shapes)
        atoms = tuple(each[:, kept] for each in self.atoms)
        taps = tuple(each[:, kept] for each in self.taps)
        return MatrixDraws(
            self.levels[:, kept], shapes, atoms, taps, self.filters, self.lines.select(kept)
        )

    def without_lines(self) -> "MatrixDraws":
        """Keep the continuous part of the spectrum."""
        return replace(self, lines=LineDraws.empty(self.levels.shape[:2], len(self.atoms)))

    def factors(self, radians: Array, count: int) -> tuple[list[Complex], Array]:
        """Give φ and δ for the first `count` channels.

        Item a of φ has the axes (source, chain, draw, frequency), and δ has channel for source.
        """
        size = self.levels.shape[:2]
        transfers = []
        fan = split(fan_responses(radians))
        for a, gains in enumerate(self.filters.gains(radians)[:count]):
            sums = np.zeros((a, size[0] * size[1], 2 * len(radians)))
            rows = np.array(np.concatenate(self.atoms[a]), order="C")
            add_atoms(rows, np.array(radians), gains, np.empty((2, sums.shape[-1])), sums)
            taps = self.taps[a].reshape(len(rows), a, FAN_TAPS).swapaxes(0, 1)
            fans = joined(taps @ fan) * joined(gains[:, FAN_GAIN, None])
            transfers.append((joined(sums) + fans).reshape(a, *size, len(radians)))
        responses = self.filters.responses(radians)
        noises = [
            self.shapes[a](radians) * self.levels[..., a, None] * _squared(responses[a] / first)
            for a, first in enumerate(self.filters.polynomials[:count, 0])
        ]
        return transfers, np.array(noises)

    def filtered_matrix(self, radians: Array, channels: Sequence[int]) -> Complex:
        """Give some filtered channels' matrix, with the axes (a, b, chain, draw, frequency)."""
        transfers, noises = self.factors(radians, max(channels) + 1)
        # Row a holds each noise's share in channel a, by substitution from the last backwards.
        shares = np.zeros((len(channels), *noises.shape), complex)
        for row, channel in zip(shares, channels, strict=True):
            row[channel] = 1
            for a in range(channel, 0, -1):
                row[:a] += row[a] * transfers[a]
        return _gram(shares * np.sqrt(noises))

    def filtered_inverse(self, radians: Array, channels: Sequence[int]) -> Complex:
        """Give part of the inverse of all the filtered channels' matrix, with the same axes."""
        transfers, noises = self.factors(radians, len(self.atoms))
        columns = np.zeros((len(channels), *noises.shape), complex)
        for column, channel in zip(columns, channels, strict=True):
            column[channel] = 1
            for a in range(channel + 1, len(transfers)):
                column[a] = -transfers[a][channel]
        return _gram(columns / np.sqrt(noises)).conj()

    def in_parts(self, function: Callable[["MatrixDraws"], NDArray], points: int) -> NDArray:
        """Apply a function that gives the axes (chain, draw, …) to a few draws at a time."""
        chains, draws, channels = self.levels.shape
        step = max(VALUES_AT_ONCE // (chains * channels**2 * max(points, 1)), 1)
        parts = [function(self.select(slice(k, k + step))) for k in range(0, draws, step)]
        return np.concatenate(parts, axis=1)

    def matrix(self, radians: Array, channels: Sequence[int]) -> Complex:
        """Give some channels' two-sided matrix, with the axes (chain, draw, frequency, a, b)."""
        inverses = self.filters.inverses(radians)[list(channels)]
        restoring = _gram(inverses[:, None])[:, :, None, None]

        def restored(few: MatrixDraws) -> Complex:
            return (few.filtered_matrix(radians, channels) * restoring).transpose(2, 3, 4, 0, 1)

        matrix = self.in_parts(restored, len(radians))
        self.lines.take(list(channels)).add_to(matrix, radians)
        return matrix

    def coherency(self, radians: Array, a: int, b: int, partial: bool = False) -> Complex:
        """Give f_ab/√(f_aa f_bb), or its partial form, with the axes (chain, draw, frequency)."""
        turns = np.exp(1j * np.angle(self.filters.inverses(radians)))
        restoring = turns[a].conj() * turns[b] * (-1 if partial else 1)

        def continuous(few: MatrixDraws) -> Complex:
            pair = (few.filtered_inverse if partial else few.filtered_matrix)(radians, [a, b])
            return pair[0, 1] / np.sqrt(pair[0, 0].real * pair[1, 1].real) * restoring

        coherency = self.in_parts(continuous, len(radians))
        near = self.lines.near(radians).any(axis=0)
        channels = [a, b, *(c for c in range(len(self.atoms)) if partial and c not in (a, b))]

        def with_lines(few: MatrixDraws) -> Complex:
            matrix = unit_diagonal(few.matrix(radians[near], channels))
            return (-unit_diagonal(np.linalg.inv(matrix)) if partial else matrix)[..., 0, 1]

        if near.any():
            whole = self.in_parts(with_lines, near.sum())
            coherency[..., near] = whole * (
                (np.abs(whole) > FAINTEST) | (coherency[..., near] != 0)
            )
        return coherency

    def to_parts(self) -> tuple[Parts, Parts]:
        """Give the arrays that have the axes (chain, draw, …), and those that all draws share."""
        drawn = Parts(levels=self.levels, line_bells=self.lines.bells)
        drawn["line_coherencies"] = split(self.lines.coherencies)
        for a, (shapes, atoms) in enumerate(zip(self.shapes, self.atoms, strict=True)):
            own = shapes.to_parts(np.empty(0))[0] | {"atoms": atoms, "taps": self.taps[a]}
            drawn |= {f"{name}_{a}": array for name, array in own.items()}
        return drawn, Parts(self.filters._asdict())

    @classmethod
    def from_parts(cls, parts: Parts) -> "MatrixDraws":
        """Rebuild the draws."""
        own = [
            Parts({name.removesuffix(f"_{a}"): array for name, array in parts.items()})
            for a in range(parts["levels"].shape[-1])
        ]
        shapes = tuple(FeatureSums.from_parts(each) for each in own)
        filters = Filters(*(parts[name] for name in Filters._fields))
        atoms = tuple(each["atoms"] for each in own)
        taps = tuple(each["taps"] for each in own)
        lines = LineDraws(parts["line_bells"], joined(parts["line_coherencies"]))
        return cls(parts["levels"], shapes, atoms, taps, filters, lines)


@dataclass(frozen=True)
class ChannelShapes:
    """One diagonal entry of line-free `MatrixDraws`, over its level: a `Posterior`'s shapes."""

    kind: ClassVar[str] = "diagonal"

    whole: MatrixDraws
    channel: int

    @property
    def levels(self) -> Array:
        """What the shapes are to be multiplied by."""
        return self.whole.levels[..., self.channel] * self.whole.filters.scales[self.channel] ** 2

    def __call__(self, frequencies: Array) -> Array:
        """Evaluate every draw at frequencies in radians per sample, along a new last axis."""
        return (
            self.whole.matrix(frequencies, [self.channel])[..., 0, 0].real / self.levels[..., None]
        )

    def select(self, kept: Any) -> "ChannelShapes":
        """Keep some draws of each chain."""
        return replace(self, whole=self.whole.select(kept))

    def to_parts(self, shown: Array) -> tuple[Parts, Parts]:
        """Give the arrays that have the axes (chain, draw, …), and those that all draws share."""
        drawn, shared = self.whole.to_parts()
        return drawn, Parts(shared, channel=np.array([self.channel]))

    @classmethod
    def from_parts(cls, parts: Parts) -> "ChannelShapes":
        """Rebuild the draws."""
        return cls(MatrixDraws.from_parts(parts), int(parts["channel"][0]))


def _squared(values: Complex) -> Array:
    """Give the squared modulus."""
    return values.real**2 + values.imag**2


def _gram(rows: NDArray) -> Complex:
    """Give Σ_k conj(rows[a, k]) · rows[b, k], with the axes (a, b, …). It is exactly Hermitian."""
    gram = np.empty((len(rows), len(rows), *rows.shape[2:]), complex)
    for a, row in enumerate(rows):
        gram[a, a] = _squared(row).sum(axis=0)
        gram[a, :a] = np.einsum("k...,bk...->b...", row.conj(), rows[:a])
        gram[:a, a] = gram[a, :a].conj()
    return gram


@kernel
def add_atoms(atoms: Array, radians: Array, gains: Array, room: Array, sums: Array) -> None:
    """Add each row's atoms to `sums`, whose axes are (source, row, 2 · frequency)."""
    for row in range(len(atoms)):
        for k in range(atoms.shape[1]):
            atom = atoms[row, k]
            source = int(atom[SOURCE])
            if source >= 0:
                fill_curve(atom, radians, gains[source, int(atom[GAIN])], room[0], room[1])
                add_multiple(sums[source, row], atom[COEFFICIENT], room[1])
