import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import twins
from joint import CORRECTED_MOVES, PRIOR, WHITTLE_MOVES, JointTest, densities, model_of
from scipy import stats

import spectral
from spectral.autoregression.levinson import polynomial_from_pacf
from spectral.bernstein.chain import as_draws
from spectral.bernstein.kernel import advance
from spectral.bernstein.moves import LEVEL
from spectral.bernstein.nodes import basis_tables
from spectral.bernstein.sampler import BernsteinSampler
from spectral.bernstein.state import Tuning, empty_trace
from spectral.likelihoods.corrected import CorrectedLikelihood
from spectral.likelihoods.grid import load_series
from spectral.model.sampler import Problem

# About 700 z-scores are taken in all, so a right kernel passes 199 times in 200.
Z_LIMIT = 4.5
SIZES = [2000, pytest.param(20_000, marks=pytest.mark.study)]
joint_test = cache(JointTest)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("n", "p", "move"),
    [(40, 0, move) for move in WHITTLE_MOVES] + [(41, 2, move) for move in CORRECTED_MOVES],
)
def test_each_move_keeps_the_joint_law(n, p, move, size):
    z, moved = joint_test(n, p, size, seed=size).run(CORRECTED_MOVES[move])
    assert moved > 0.3
    assert z < Z_LIMIT


@pytest.mark.parametrize("size", [500, pytest.param(3000, marks=pytest.mark.study)])
@pytest.mark.parametrize("p", [0, 1])
@pytest.mark.parametrize("others", [False, True])
def test_moves_under_bounds_keep_the_joint_law(p, others, size):
    moves = CORRECTED_MOVES if p else WHITTLE_MOVES
    kinds = [LEVEL] + [kind for kinds in moves.values() for kind in kinds] * others
    z, moved = joint_test(32, p, size, seed=size, bounded=True).run(kinds, runs=6)
    assert moved > 0.5
    assert z < Z_LIMIT


SABOTAGE = {
    "split and merge": ("atom_moves.py", "rate / (part * (1 - part))", "rate * 4"),
    "resplit": ("atom_moves.py", "near * widening", "near * 1.0"),
    "delta, followed": ("working_moves.py", "jacobian *= stretch", "jacobian *= 1.0"),
    "order": ("moves.py", "stretch * prior_ratio", "prior_ratio"),
}


@pytest.mark.study
def test_the_joint_test_fails_when_a_jacobian_is_dropped(tmp_path):
    copy = shutil.copytree(Path(spectral.__file__).parent, tmp_path / "spectral")
    shutil.copy(Path(__file__).with_name("joint.py"), tmp_path)
    for name, right, wrong in SABOTAGE.values():
        path = copy / "bernstein" / name
        assert path.read_text().count(right) == 1
        path.write_text(path.read_text().replace(right, wrong))
    script = (
        "import json, joint; test = joint.JointTest(41, 2, 2000, seed=2000); "
        f"moves = [joint.CORRECTED_MOVES[name] for name in {[*SABOTAGE, 'shift']}]; "
        "print(json.dumps([test.run(kinds)[0] for kinds in moves]))"
    )
    *broken, intact = json.loads(
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    )
    assert min(broken) > Z_LIMIT > intact


@pytest.mark.parametrize(("n", "p"), [(16, 0), (17, 1), (24, 3), (25, 4)])
def test_the_kernels_likelihood_is_the_dense_one(n, p):
    test = JointTest(n, p, 6, seed=n)
    x = np.random.default_rng(0).standard_normal(n) + 3
    load_series(test.fourier, x)
    spaces = test.spaces(test.fourier)
    basis = basis_tables(test.fourier, test.model)
    tuning = Tuning(np.zeros(1, int), 1, 2, 1.0, np.eye(p), np.zeros(len(test.radians)))
    trace = empty_trace(1, p, 1)
    gaps = []
    for state in test.states:
        # A run of no moves sets the best level and leaves the curves behind.
        pair, no_moves = np.array([state, state]), np.full((1, 1, 6), 0.5)
        advance(pair, test.model, spaces, basis, tuning, no_moves, trace, np.zeros(1, int), False)
        ar = -polynomial_from_pacf(state["working"][1 : p + 1])[1:]
        best = densities(pair[:1], p, test.radians)
        dense = twins.inner_log_likelihoods(x, best * [[1], [1.001], [1 / 1.001]], ar)
        assert dense[1] == pytest.approx(dense[2], abs=1e-7)
        mixture, constant = spaces[1].mixtures[0], spaces[1].curves.forms[0, -1, -1]
        gaps.append(dense[0] + constant + np.log(pair[0]["level"] * mixture).sum())
    assert np.ptp(gaps) < 1e-8


def test_the_sampler_returns_the_prior_when_the_likelihood_is_off():
    rng = np.random.default_rng(1)
    model = model_of(1, 0.0, 0.0, discount=0.0, level_shape=1.0)
    likelihood = CorrectedLikelihood(rng.standard_normal(64), np.zeros(1), estimated=True)
    problem = Problem(likelihood, 1.0, None, chains=2, threads=1, rng=rng)
    sampler = BernsteinSampler(model, likelihood, problem, PRIOR.room)
    sampler.advance(50)
    sampler.advance(600, effort=16)
    draws = as_draws(sampler.trace, model)
    direct = PRIOR.polynomials(20_000, rng=rng)
    for statistic in (
        lambda b: b.orders,
        lambda b: b.weights.max(axis=-1),
        lambda b: np.count_nonzero(b.weights, axis=-1),
        lambda b: b([0.4]).round(9),
    ):
        assert (
            stats.ks_2samp(statistic(draws.mixtures).ravel(), statistic(direct).ravel()).pvalue
            > 1e-3
        )
    assert stats.kstest(draws.delta.ravel(), stats.beta(4, 1).cdf).pvalue > 1e-3
    assert stats.kstest(draws.pacf.ravel(), stats.beta(1.5, 1.5, -1, 2).cdf).pvalue > 1e-3
