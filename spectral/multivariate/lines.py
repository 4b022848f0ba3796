"""Draws of the pure sinusoids of several channels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spectral.model.draws import BELL_REACH, add_lines
from spectral.units import Array

Complex = NDArray[np.complex128]


class LineDraws(NamedTuple):
    """Each line adds one bell curve to all entries of the matrix, which stays positive definite.

    Attributes
    ----------
    bells : ndarray, shape (chain, draw, channel, line, 3)
        The `lines` of each channel's `Draws`. Only the variance differs between channels.
    coherencies : ndarray of complex, shape (chain, draw, line, channel, channel)
        Those of the lines alone; 0 between channels that do not share one.
    """

    bells: Array
    coherencies: Complex

    @classmethod
    def empty(cls, size: tuple[int, ...], channels: int, lines: int = 0) -> "LineDraws":
        """Make room for `size` draws."""
        coherencies = np.zeros((*size, lines, channels, channels), complex)
        return cls(np.zeros((*size, channels, lines, 3)), coherencies)

    @property
    def frequencies(self) -> Array:
        """The posterior median of each, in radians per sample."""
        return np.median(np.concatenate(self.bells[:, :, 0, :, 0]), axis=0)

    @property
    def widths(self) -> Array:
        """That of each bell: half a Fourier step."""
        return self.bells[0, 0, 0, :, 2]

    def select(self, kept: Any) -> "LineDraws":
        """Keep some draws of each chain."""
        return LineDraws(self.bells[:, kept], self.coherencies[:, kept])

    def take(self, channels: Any) -> "LineDraws":
        """Keep some channels, in this order."""
        return LineDraws(
            self.bells[:, :, channels], self.coherencies[..., channels, :][..., channels]
        )

    def near(self, radians: Array) -> NDArray[np.bool_]:
        """Tell which frequencies each bell reaches, with the axes (line, frequency)."""
        return np.abs(radians - self.frequencies[:, None]) < BELL_REACH * self.widths[:, None]

    def add_to(self, matrix: Complex, radians: Array) -> None:
        """Add the lines to draws whose axes are (chain, draw, frequency, a, b)."""
        for line, near in enumerate(self.near(radians)):
            unit = np.concatenate(self.bells[:, :, 0, line, None])
            unit[..., 1] = 1
            bell = np.zeros((len(unit), near.sum()))
            add_lines(bell, radians[near], unit)
            sizes = np.sqrt(self.bells[..., line, 1])
            entries = sizes[..., None] * self.coherencies[:, :, line] * sizes[..., None, :]
            matrix[:, :, near] += (
                bell.reshape(*sizes.shape[:2], near.sum(), 1, 1) * entries[:, :, None]
            )


def unit_diagonal(matrices: NDArray) -> NDArray:
    """Scale Hermitian matrices, along the last two axes, so that their diagonals are 1."""
    sizes = np.sqrt(np.einsum("...aa->...a", matrices).real)
    return matrices / sizes[..., None] / sizes[..., None, :]
