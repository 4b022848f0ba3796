"""What the proofs for other priors assume of the library, and the effect of a cap."""

from pathlib import Path

import numpy as np
import pytest
import pywt
from scipy import special

import spectral
from spectral import innovations
from spectral.log_linear import GRID, cosine_process
from spectral.smooth.wavelets import FAMILY, MOST_LEVELS, even_wavelets, variance_table
from tools.chapter_code import definitions

CHAPTER = Path(__file__).parents[2] / "book" / "consistency" / "other-priors.md"
TAPS = np.sqrt(2) * np.trim_zeros(np.array(pywt.Wavelet(FAMILY).rec_lo))


def scaling_function(y):
    places = (np.arange(len(TAPS) + 2) - (len(TAPS) + 1) / 2) / 2
    return np.interp(y, places, np.r_[0, TAPS, 0])


def test_the_scaling_function_reproduces_straight_lines():
    y, shifts = np.linspace(0, 1, 41), np.arange(-6, 7)
    values = scaling_function(y[:, None] - shifts)
    assert values.sum(axis=1) == pytest.approx(1, abs=1e-10)
    assert values @ shifts == pytest.approx(y, abs=1e-10)


@pytest.mark.parametrize("levels", range(1, MOST_LEVELS + 1))
def test_the_wavelets_and_a_constant_span_the_folded_shifts(levels):
    points, wavelets = even_wavelets(levels)
    count = 2**levels
    # Any even, periodic sequence of coefficients must give a curve in the span, whose dimension
    # is that of the sequences. A random one finds any direction that is missing.
    half = np.random.default_rng(521).normal(size=count + 1)
    shifts = np.arange(-4, count + 5)
    coefficients = half[np.abs((shifts + count) % (2 * count) - count)]
    curve = scaling_function(count * points[:, None] / np.pi - shifts) @ coefficients
    basis = np.c_[np.ones(len(points)), wavelets.T]
    weights, _, rank, _ = np.linalg.lstsq(basis, curve)
    assert rank == len(basis.T) == count + 1
    assert basis @ weights == pytest.approx(curve, abs=1e-8)
    assert np.trapezoid(wavelets, points) == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize("levels", [3, 9, 12])
def test_the_slab_is_as_likely_and_as_wide_as_the_proof_needs(levels):
    slab = variance_table(levels, 1).slab
    assert slab.chances.min() >= 0.01 / 2**levels
    assert slab.variances.min() >= 0.05 / 2**levels
    assert slab.variances.max() <= 10


def test_the_defaults_other_parts_can_vanish_together():
    shapes = spectral.FeatureSum().sample(400, 1024, rng=522)
    plain = (shapes.counts == 0) & (shapes.orders == 0) & (np.abs(shapes.bells).max(axis=-1) < 0.05)
    assert plain.any()


def test_the_chance_of_no_features_does_not_fall_as_the_record_grows():
    short, long = (
        np.mean(spectral.FeatureSum().sample(2000, n, rng=n).counts == 0) for n in (64, 2**16)
    )
    assert short > 0.1
    assert long == pytest.approx(short, abs=0.06)  # about four standard errors


def test_a_cap_stops_the_posterior_at_the_predicted_distance():
    truth = cosine_process(np.r_[0, 0.25, np.zeros(10), 0.2], innovations.cantor)
    distance, rng = definitions(CHAPTER, truth=truth)["distance"], np.random.default_rng(523)
    errors = special.i0(0.4) * np.exp(0.5 * np.cos(GRID)) - truth.spectral_density(GRID)
    limit = np.sqrt(np.trapezoid(errors**2, GRID) / np.pi)
    x = truth.simulate(2**15, rng=rng)
    assert distance(x, 8, rng) == pytest.approx(limit, rel=0.03)
    assert distance(x, 90, rng) < limit / 3
