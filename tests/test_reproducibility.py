"""The same seed gives the same numbers, wherever they are computed."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import joblib
import numpy as np
import pytest

import spectral

BOOK = Path(__file__).parents[1] / "book"
FINGERPRINTS = """
import zlib, numpy as np, spectral
from spectral import ARMA, BernsteinDirichlet as Prior

rng = np.random.default_rng(0)
x = ARMA(ar=[0.75, -0.5], ma=[0.6]).simulate(3000, rng=rng).round(6)
steep = np.cumsum(np.cumsum(x[:500])).round(6)
cases = [
    # Without parsimony this case is known to part ways, for seed 0, if AVX-512 is switched off.
    (x, {"prior": Prior(parsimony=0.75)}),
    (x[:300], {"ar_order": 0, "prior": Prior()}),
    (x[:301], {"ar_order": 2, "prior": Prior(interval=(0, 1), bounds=(0.005, 20))}),
    (np.where(rng.random(300) < 0.2, np.nan, x[:300]), {}),
    (steep + np.sin(np.arange(500)).round(6), {}),
    (x[:256], {"taper": "hann"}),
]
for seed, (series, options) in enumerate(cases):
    post = spectral.fit(series, rng=seed, draws=400, **{"prior": Prior()} | options)
    d = post.draws
    state = (d.mixtures.orders, d.mixtures.positions, d.mixtures.weights, d.delta, d.pacf)
    print(zlib.crc32(b"".join(a.tobytes() for a in state)), f"{np.log(post.median).mean():.5f}")
faint = x[:256] + np.sin(np.arange(256)).round(6)
gappy = np.where(rng.random(900) < 0.1, np.nan, x[:900])
for seed, series in enumerate([x, cases[3][0], cases[4][0], faint, gappy]):
    post = spectral.fit(series, rng=seed, draws=400)
    d = post.draws
    state = (d.mixtures.features[..., 0], d.mixtures.orders, d.lines[..., 1] > 0)
    print(zlib.crc32(b"".join(a.tobytes() for a in state)), f"{np.log(post.median).mean():.5f}")
post = spectral.fit_trials(x.reshape(30, 100), rng=1, draws=400)
print(zlib.crc32(post.draws.mixtures.orders.tobytes()), f"{np.log(post.median).mean():.5f}")
for first in (x[:300], gappy[:300]):
    mv = spectral.fit_multivariate([first, x[3:303] + x[1000:1300]], rng=1, draws=200)
    print(zlib.crc32(mv.draws.atoms[1][..., :2].tobytes()), f"{mv.delay(0, 1).median:.4f}")
spline = spectral.fit(x, prior=spectral.LogSpline(), rng=1)
wavelet = spectral.fit(x, prior=spectral.Wavelet(), rng=1)
for post in (spline, wavelet, spectral.fit_time_varying(x, rng=1)):
    print(f"{np.log(post.median).mean():.6f}", round(post.diagnostics.ess))
"""
OLD_PROCESSOR = {
    "NUMBA_CPU_NAME": "generic",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Nehalem",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F,-FMA4",
}
NO_AVX512 = {
    "NUMBA_CPU_NAME": "x86-64-v3",
    "NUMBA_CPU_FEATURES": "",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def fingerprints(settings):
    return subprocess.check_output([sys.executable, "-c", FINGERPRINTS], env=os.environ | settings)


@pytest.mark.slow
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="imitates other x86 processors")
@pytest.mark.parametrize(
    "settings", [OLD_PROCESSOR, pytest.param(NO_AVX512, marks=pytest.mark.study)]
)
def test_chains_are_the_same_on_other_processors(settings):
    assert fingerprints(settings) == fingerprints({})


def test_chains_are_the_same_for_any_number_of_threads():
    x = spectral.ARMA(ma=[0.7]).simulate(200, rng=1)
    x[50:55] = np.nan
    one, three, other = (
        spectral.fit(x, draws=100, threads=t, rng=s).density() for t, s in [(1, 1), (3, 1), (1, 2)]
    )
    np.testing.assert_array_equal(one, three)
    assert not np.array_equal(one, other)
    assert not np.array_equal(one[0], one[1])


def study(**options):
    def experiment(rng):
        post = spectral.fit(rng.standard_normal(64), draws=50, chains=2, rng=rng)
        return {"power": post.power().median, "ess": post.diagnostics.ess}

    return spectral.monte_carlo(experiment, 6, rng=1, **options)


def test_a_study_is_the_same_on_one_core_and_on_two():
    assert study().equals(study(n_jobs=2))
    assert study()["power"].is_unique


@pytest.mark.slow
def test_a_study_is_the_same_on_a_dask_cluster():
    from dask.distributed import Client

    cluster = Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, joblib.parallel_config(backend="dask"):
        on_cluster = study(n_jobs=-1)
    assert on_cluster.equals(study())


@pytest.mark.parametrize(
    ("prior", "chain", "draws", "call"),
    [
        (spectral.FeatureSum(), spectral.features.chain, 20_000, 40),
        (spectral.BernsteinDirichlet(), spectral.bernstein.chain, 100_000, 5),
    ],
)
def test_an_interrupt_stops_every_chain(monkeypatch, request, prior, chain, draws, call):
    # A shell starts its background jobs with this signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    calls, advance = [], chain.advance

    def interrupting(*arguments):
        calls.append(None)
        if len(calls) == call:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return advance(*arguments)

    monkeypatch.setattr(chain, "advance", interrupting)
    x = np.random.default_rng(0).standard_normal(100)
    with pytest.raises(KeyboardInterrupt):
        spectral.fit(x, prior=prior, draws=draws, threads=2)
    assert len(calls) < call + 50  # the stretch that was interrupted makes 300 or more


@pytest.mark.parametrize("watched", [False, True])
def test_progress_shows_only_to_someone_watching(monkeypatch, capsys, watched):
    monkeypatch.setattr(spectral.samplers.running, "PROGRESS_DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    spectral.fit(np.random.default_rng(0).standard_normal(100), draws=50)
    assert ("sampling" in capsys.readouterr().err) == watched


@pytest.mark.study
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="imitates other x86 processors")
@pytest.mark.parametrize("part", sorted({path.parent.name for path in BOOK.glob("*/*.ipynb")}))
def test_stored_outputs_hold_on_an_old_processor_with_one_thread(part):
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", BOOK / part]
    settings = os.environ | OLD_PROCESSOR | {"NUMBA_NUM_THREADS": "1"}
    result = subprocess.run(command, env=settings, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
