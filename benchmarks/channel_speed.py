"""The time of fits of channels and trials: python benchmarks/channel_speed.py [study ...].

The study "channels_peer" runs beyondWhittle, which R must have installed.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import channel_families as families
import numpy as np
from arviz_stats.base import array_stats
from numpy.typing import NDArray
from tables import save

import spectral
from spectral.diagnostics import monitored_frequencies

SEED = 3141  # no constant was tuned on these draws
PEER_SEED = 11  # of the records that gibbs_vnp is given too
PROCESSES = {"VAR(2)": families.VAR2, "VMA(1)": families.VMA1}
PEER_LENGTH = 256
PEER_ITERATIONS = 10_000
# The result omits the draws, so they are taken, and the run ended, where its summaries begin.
GIBBS_VNP = """
a <- commandArgs(TRUE); x <- as.matrix(read.table(a[1])); n <- as.integer(a[2])
code <- deparse(beyondWhittle:::gibbs_multivariate_nuisance)
end <- grep("fpsd.s <- apply", code, fixed = TRUE)[1]
early <- eval(parse(text = append(code, "draws <<- fpsd.sample; stop('sampled')", end - 1)))
environment(early) <- asNamespace("beyondWhittle")
assignInNamespace("gibbs_multivariate_nuisance", early, "beyondWhittle")
set.seed(1)
used <- system.time(capture.output(
  try(beyondWhittle::gibbs_vnp(x, n, n / 4, thin = 5, print_interval = n), silent = TRUE)
))
write(draws[, , 1 + scan(a[3], quiet = TRUE), ], a[4], ncolumns = 4 * 32)
cat(used[1] + used[2])
"""


def timed(call: Callable, x: Any) -> tuple[Any, float]:
    """Fit with the default options on one thread; give the result and its CPU seconds."""
    started = time.process_time()
    result = call(x, threads=1, rng=1)
    return result, time.process_time() - started


def least_ess(matrices: NDArray) -> float:
    """Give the least bulk ESS over the real numbers in draws of (chain, draw, frequency, 2, 2)."""
    cross = matrices[..., 0, 1]
    parts = [matrices[..., 0, 0].real, matrices[..., 1, 1].real, cross.real, cross.imag]
    return float(array_stats.ess(np.dstack(parts).transpose(2, 0, 1), method="bulk").min())


def beside_peer() -> list[dict[str, Any]]:
    """Measure effective draws per CPU second on the field's two processes."""
    rows = []
    for name, process in PROCESSES.items():
        for n in (256, 1024):
            mv, seconds = timed(spectral.fit_multivariate, process.simulate(n, rng=PEER_SEED))
            ess = least_ess(mv.density(monitored_frequencies(n)))
            rows.append({"process": name, "n": n, "cpu_seconds": seconds, "ess": ess})
    return rows


def peer() -> list[dict[str, Any]]:
    """Measure the same for one chain of `gibbs_vnp`, whose draws hold those four real numbers."""
    rows = []
    for name, process in PROCESSES.items():
        x = process.simulate(PEER_LENGTH, rng=PEER_SEED)
        with tempfile.TemporaryDirectory() as folder:
            script, record, steps, draws = (Path(folder, each) for each in ("R", "x", "j", "f"))
            script.write_text(GIBBS_VNP)
            np.savetxt(record, x - x.mean(axis=0))
            np.savetxt(steps, np.rint(monitored_frequencies(len(x)) * len(x) / (2 * np.pi)))
            arguments = map(str, [script, record, PEER_ITERATIONS, steps, draws])
            seconds = float(subprocess.check_output(["Rscript", *arguments]))
            ess = array_stats.ess(np.loadtxt(draws).T[:, None], method="bulk").min()
        rows.append({"process": name, "n": len(x), "peer_seconds": seconds, "peer_ess": ess})
    return rows


def times() -> list[dict[str, Any]]:
    """Time new records: one of each family with two channels, many trials, and eight channels."""
    rng = np.random.default_rng(SEED)
    pairs = {name: family for name, family in families.TUNED.items() if name != "chain"}
    pairs["VARMA"] = lambda rng: families.varma(rng, 2)
    cases: list[tuple[str, Callable, Any]] = [
        (f"2 × 1,024, {name}", spectral.fit_multivariate, family(rng).simulate(1024, rng=rng))
        for name, family in pairs.items()
    ]
    noise = spectral.ARMA(ar=[1.2, -0.8], ma=[0.5]).simulate(500_000, rng=rng)
    cases.append(("1,000 trials of 500", spectral.fit_trials, noise.reshape(1000, 500)))
    dense = families.varma(rng, 8).simulate(4096, rng=rng)
    cases.append(("8 × 4,096, dense VARMA", spectral.fit_multivariate, dense))
    rows = []
    for name, call, x in cases:
        result, seconds = timed(call, x)
        checks = result.diagnostics
        row = {"cpu_seconds": seconds, "ess": checks.ess, "converged": checks.converged}
        rows.append({"case": name} | row)
    return rows


STUDIES = {"channels_ess": beside_peer, "channels_peer": peer, "channels_speed": times}

if __name__ == "__main__":
    warnings.simplefilter("ignore", spectral.ConvergenceWarning)
    spectral.fit_multivariate(families.VAR2.simulate(64, rng=0), draws=20)  # load compiled code
    for study in sys.argv[1:] or STUDIES:
        save(STUDIES[study](), study)
