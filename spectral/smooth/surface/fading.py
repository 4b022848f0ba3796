"""How a jump fades. These serve arrays of draws, and are compiled for the sampler too."""

import numpy as np

from spectral.units import Array


def remaining(age: Array, rate: Array) -> Array:
    """Give the share of a jump that is left after some time.

    The log of a decaying noise over a steady one falls linearly at first, and then levels out.
    """
    return np.maximum(1 - rate * age, 0.0) ** 2


def mean_remaining(time: Array, rate: Array) -> Array:
    """Give the average over the record of what is left of a jump at this time."""
    life = (1 - time) / np.maximum(rate * (1 - time), 1.0)
    return life * (1 - rate * life + (rate * life) ** 2 / 3)
