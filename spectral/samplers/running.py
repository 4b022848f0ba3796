"""Run chains for as long as they need, in threads, with a progress bar for whoever is watching."""

import math
import sys
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Lock
from typing import Any

from tqdm import tqdm

from spectral.common.compiled import coarse
from spectral.diagnostics import ConvergenceWarning, Diagnostics, diagnose
from spectral.model.sampler import Result, Sampler
from spectral.units import Array

MOST_GROWTH = 4  # from one attempt to the next, since a poor run misjudges what it needs
MARGIN = 1.3  # the shortfall is noisy, and a second failure costs more than a little excess
PROGRESS_DELAY = 1.0  # seconds


def run_to_convergence(
    sampler: Sampler[Result],
    draws: int,
    monitored: Callable[[Result], Array],
    places: Sequence[str] = (),
) -> tuple[Result, Diagnostics]:
    """Warm up, then sample with ever more moves between draws until they pass the checks.

    The chains carry on where they stopped, so a failed attempt serves as warm-up. If they already
    agree and the sampler can extend a run, that attempt is kept as a thinned share of the next.
    `monitored` gives the densities to check, with the axes (chain, draw, point), and `places` may
    name those points.
    """
    sampler.warm_up(draws)
    effort = 1.0
    result = sampler.sample(draws, 1)
    diagnostics = diagnose(monitored(result), places)
    allowed = sampler.most_work  # less the effort of any attempts that were dropped
    while not diagnostics.converged and effort < sampler.most_effort:
        earlier = effort
        growth = float(coarse(min(MARGIN * diagnostics.shortfall, MOST_GROWTH), 4))
        if sampler.can_extend and diagnostics.rhat < sampler.agreement and allowed > earlier:
            effort = min(earlier * growth, allowed, sampler.most_effort)
            result = sampler.extend(draws, effort, share=earlier / effort)
        elif allowed >= 2 * earlier:
            allowed -= earlier
            effort = int(min(math.ceil(earlier * math.ceil(growth)), allowed, sampler.most_effort))
            result = sampler.sample(draws, effort)
        else:
            break
        diagnostics = diagnose(monitored(result), places)
    if not diagnostics.converged:
        # The warning points at the user's call of fit.
        warnings.warn(f"the chains have {diagnostics}", ConvergenceWarning, stacklevel=3)
    return result, diagnostics


def progress_bar(steps: int) -> tqdm:
    """Make a bar that appears only if the work is slow, and leaves nothing behind."""
    return tqdm(
        total=steps + 1,  # the spare step absorbs rounding in fractional updates
        delay=PROGRESS_DELAY,
        leave=False,
        bar_format="sampling {percentage:3.0f}%|{bar}| {elapsed}<{remaining}",
        # A notebook shows stderr in a pink box, which would stay after the bar is wiped out.
        file=sys.stdout if _kernel() else sys.stderr,
        disable=not _is_watched(),
    )


def in_threads(tasks: Sequence[Callable[..., Result]], threads: int, steps: int) -> list[Result]:
    """Run tasks of `steps` steps each. They report their progress; Ctrl-C stops them there."""
    lock = Lock()
    stopped = False

    def report(done: float) -> None:
        if stopped:
            raise CancelledError
        with lock:
            bar.update(done)

    with progress_bar(steps * len(tasks)) as bar, ThreadPoolExecutor(threads) as pool:
        try:
            return list(pool.map(lambda task: task(report), tasks))
        finally:
            stopped = True


def _is_watched() -> bool:
    """Tell a terminal or live notebook from a batch run, whose stored output must not vary."""
    if kernel := _kernel():
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr is not None and sys.stderr.isatty()


def _kernel() -> Any:
    """Give the Jupyter kernel that runs this code, or None."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "kernel", None)
