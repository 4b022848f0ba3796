"""Bring the parts of an older file up to date, in place.

Formats 1 and 2 left out whatever was empty, and kept the method only as the summary's words. The
phrases below are the ones that they wrote, and must stay as they are when the summary changes.
"""

import numpy as np

from spectral.model.parts import Parts

FIRST_VERSION = "0.1.0"  # the only one that wrote these formats
FAN_TAPS = 17  # for each pair of channels, in shapes of the kind "diagonal"


def from_format_1(settings: Parts, drawn: Parts, shared: Parts) -> None:
    """Migrate a stationary fit."""
    words = settings["method"]
    settings["kind"] = "stationary"
    settings["description"] = words
    steps = words["Preparation"].split("; ")
    detrend = "function" if "trend removed" in steps else "constant"
    detrend = "linear" if "linear trend removed" in steps else detrend
    settings["options"] = Parts(_run_size(drawn), detrend=detrend)

    if words["Prior"].startswith("penalised spline"):
        settings["shapes"] = "spline"
        shared["knots"] = np.array(settings["knots"])
    else:
        settings["shapes"] = "bernstein"
        shared["interval"] = np.array(settings["interval"])
    shared["periodogram_frequencies"] = shared["frequencies"]
    shared["periodogram"] = shared["density"]
    del shared["frequencies"], shared["density"]

    # What the words mention must be in the file. The rest was empty.
    empty = settings["empty"] = {}
    if words["Likelihood"] == "Whittle":
        drawn["delta"] = np.zeros(drawn["tau"].shape)
        empty["pacf"] = [0]
    if "omitted lags" not in words["Calibration"]:
        empty["ripples"] = [0]
    if "pure sinusoid" not in words["Preparation"]:
        empty["lines"] = [0, 3]


def from_format_2(settings: Parts, drawn: Parts, shared: Parts) -> None:
    """Migrate a time-varying fit."""
    settings["kind"] = "time-varying"
    settings["shapes"] = "surface"
    settings["options"] = Parts(_run_size(drawn), window=settings["window"])
    settings["empty"] = Parts(
        jump_times=[0], jump_rates=[0], jump_sizes=[0, 0], ridges=[0, 14], lines=[0, 3]
    )
    settings["changes"] = []
    settings["overlap"] = 2  # windows that shared each value
    if "microseconds" in shared:
        shared["labels"] = shared.pop("microseconds")
        settings["labels"] = Parts(kind="dates", unit="us", zone=settings["zone"])
    else:
        settings["labels"] = Parts(kind="numbers")


def from_channel_shapes(settings: Parts, drawn: Parts) -> None:
    """Migrate a fit of several channels, or one of its channels, from before fans and lines."""
    settings["shapes"] = "diagonal"
    *size, channels = drawn["levels"].shape
    drawn |= {f"taps_{a}": np.zeros((*size, a * FAN_TAPS)) for a in range(channels)}
    drawn["line_bells"] = np.empty((*size, channels, 0, 3))
    drawn["line_coherencies"] = np.empty((*size, 0, channels, 2 * channels))


def _run_size(drawn: Parts) -> dict[str, int]:
    """Give the options that the arrays themselves record."""
    chains, draws = drawn["density"].shape[:2]
    return {"chains": chains, "draws": draws}


MIGRATIONS = {1: from_format_1, 2: from_format_2}
