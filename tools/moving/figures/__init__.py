"""One module for each moving figure, and the process that two of them share."""

import numpy as np

from spectral import ARMA
from spectral.units import Array


def resonance(angle: float, radius: float, shocks: Array) -> ARMA:
    """Give the AR(2) of variance 1 with this pole, whose records end with these shocks.

    Every pole then meets the same luck, so that a record changes smoothly with the pole. Earlier
    shocks repeat the given ones, so a record as long as they are joins up into a loop.
    """
    ar = [2 * radius * np.cos(angle), -(radius**2)]
    variance = ARMA(ar=ar).autocovariance(1)[0]
    return ARMA(ar=ar, sd=variance**-0.5, innovations=lambda _, n: np.resize(shocks[::-1], n)[::-1])
